import type { CheckKind, TextBaselineName, Verdict } from "./result.js";

/** What each check asks, in one line. */
export const CHECK_MEANINGS: Record<CheckKind, string> = {
  "shuffled-labels": "Does the probe do better than it does on labels shuffled at random?",
  "text-baselines": "Does it beat probes that see only the tokens, with no model at all?",
  "random-weights": "Does it beat the same probe on an untrained model of the same shape?",
  decoys: "Does it leave alone look-alikes that lack the property?",
  "matched-outputs": "Does it still work on the pairs that the model continues in the same way?",
  transfer: "Does it still work on a kind of prompt that it was never trained on?",
  "unchanged-answers": "Does it still work on the pairs that the model gives the same answer to?",
};

/** Each verdict in plain words, from the weakest to the strongest. */
export const VERDICT_MEANINGS: Record<Verdict, string> = {
  "too-few": "Too few examples to judge.",
  "no-signal": "No reliable signal.",
  "fooled-by-decoys": "Tells the prompts apart, but reacts to look-alikes too.",
  "not-above-baselines": "Tells the prompts apart, but no better than a baseline.",
  incomplete: "Beats the baselines, but some controls are missing or not passed.",
  supported: "Linearly readable here, and not explained by the alternatives tested.",
};

export const BASELINE_MEANINGS: Record<TextBaselineName | "randomWeights", string> = {
  tokens: "a bag of tokens",
  tokenPairs: "a bag of neighbouring token pairs",
  firstToken: "the first token alone",
  lastToken: "the last token alone",
  length: "the prompt's length alone",
  randomWeights: "the same model with random weights",
};
