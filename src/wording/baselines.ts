import type { BaselineScore } from "../analyses/study/baselines/index.js";
import { TOO_EASY } from "../analyses/study/baselines/index.js";
import { mapValues, percent } from "./format.js";

/** A baseline that is not here goes by its key. */
const BASELINE_WORDS: Record<string, { name: string; meaning: string }> = {
  tokens: { name: "Bag of tokens", meaning: "a bag of tokens" },
  tokenPairs: { name: "Token pairs", meaning: "a bag of token pairs" },
  firstToken: { name: "First token", meaning: "the first token alone" },
  lastToken: { name: "Last token", meaning: "the last token alone" },
  length: { name: "Length", meaning: "the prompt's length alone" },
  repeats: { name: "Repeated words", meaning: "the pattern of repeated words" },
  columns: { name: "Other columns", meaning: "the mix of other columns" },
  meanEmbedding: { name: "Mean embedding", meaning: "the words' mean embedding" },
  lastWordEmbedding: { name: "Last word's embedding", meaning: "the last word's embedding" },
  tokensRead: { name: "Tokens read", meaning: "the mix of tokens at the position read" },
  surprisal: { name: "Surprisal", meaning: "the model's surprisal" },
  randomWeights: { name: "Random weights", meaning: "an untrained model" },
};

export const BASELINE_NAMES = mapValues(BASELINE_WORDS, ({ name }) => name);
export const BASELINE_MEANINGS = mapValues(BASELINE_WORDS, ({ meaning }) => meaning);

export function baselineMeaning(name: string, column?: string): string {
  if (column !== undefined) return `the column "${column}"`;
  return BASELINE_MEANINGS[name] ?? `the ${name} baseline`;
}

export function wordBaselines<Baselines extends Record<string, Partial<BaselineScore> | undefined>>(
  baselines: Baselines,
) {
  const worded = mapValues(baselines, (found, name) => ({
    description: baselineMeaning(name, found?.column),
    ...found,
  }));
  return worded as { [Name in keyof Baselines]: Baselines[Name] & { description: string } };
}

/** "a bag of tokens scores 92% (AUROC 0.97)" */
export function describeScore(
  name: string,
  { accuracy, auroc, column }: Omit<BaselineScore, "interval">,
): string {
  return `${baselineMeaning(name, column)} scores ${percent(accuracy)} (AUROC ${auroc.toFixed(2)})`;
}

export function tooEasy(auroc: number): string {
  return auroc >= TOO_EASY ? " This data is too easy to show more." : "";
}
