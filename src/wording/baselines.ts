import type { BaselineName, TextBaselineName } from "../analyses/study/result.js";
export const BASELINE_MEANINGS: Record<TextBaselineName | "randomWeights", string> = {
  tokens: "a bag of tokens",
  tokenPairs: "a bag of neighbouring token pairs",
  firstToken: "the first token alone",
  lastToken: "the last token alone",
  length: "the prompt's length alone",
  randomWeights: "the same model with random weights",
};

export const BASELINE_NAMES: Record<BaselineName, string> = {
  tokens: "Bag of tokens",
  tokenPairs: "Token pairs",
  firstToken: "First token",
  lastToken: "Last token",
  length: "Length",
  randomWeights: "Random weights",
};
