import type { Check, CheckKind, CheckStatus, StudyResult } from "../analyses/study/result.js";
import { counted, listed } from "./format.js";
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

export const STATUS_NAMES: Record<CheckStatus, string> = {
  passed: "passed",
  failed: "failed",
  inconclusive: "inconclusive",
  "not-run": "not run",
  "not-applicable": "not applicable",
};

/** A check's heading in a narrow column. */
export function shortTitle(check: Check, column?: string): string {
  return check.kind === "transfer" && column ? `New ${column.replaceAll("_", " ")}` : check.title;
}

/** A check's sentence in a methods paragraph. */
export function methodSentence(
  kind: CheckKind,
  { settings, transfer }: StudyResult,
): string | undefined {
  const sentences: Partial<Record<CheckKind, string>> = {
    "shuffled-labels": `Significance comes from ${counted(settings.shuffles, "label shuffle")} of a ridge probe, corrected for all layers and positions by the maximum statistic.`,
    "text-baselines":
      "Each layer was compared with probes on the text alone (tokens, token pairs, first token, last token and length), on the same folds.",
    "random-weights": "The same architecture with random weights was a further baseline.",
    decoys: "Each decoy was scored by a probe that never saw its pair.",
    "matched-outputs": `We also held out the pairs whose ${settings.continuationTokens}-token greedy continuations were most alike by TF-IDF cosine.`,
    transfer: `Transfer was tested by holding out each value of ${listed(transfer.map(({ column }) => `“${column}”`))} in turn.`,
  };
  return sentences[kind];
}
