import type { Estimate } from "../stats/index.js";
import { mapValues } from "./format.js";

/** A baseline that is not here goes by its key. */
const BASELINE_WORDS: Record<string, { name: string; meaning: string }> = {
  tokens: { name: "Bag of tokens", meaning: "a bag of tokens" },
  tokenPairs: { name: "Token pairs", meaning: "a bag of neighbouring token pairs" },
  firstToken: { name: "First token", meaning: "the first token alone" },
  lastToken: { name: "Last token", meaning: "the last token alone" },
  length: { name: "Length", meaning: "the prompt's length alone" },
  randomWeights: { name: "Random weights", meaning: "the same model with random weights" },
};

export const BASELINE_NAMES = mapValues(BASELINE_WORDS, ({ name }) => name);
export const BASELINE_MEANINGS = mapValues(BASELINE_WORDS, ({ meaning }) => meaning);

export function baselineMeaning(name: string): string {
  return BASELINE_MEANINGS[name] ?? `the ${name} baseline`;
}

export function wordBaselines<Baselines extends Record<string, Estimate | undefined>>(
  baselines: Baselines,
) {
  const worded = mapValues(baselines, (found, name) => ({
    description: baselineMeaning(name),
    ...found,
  }));
  return worded as { [Name in keyof Baselines]: Baselines[Name] & { description: string } };
}
