import type { Dataset } from "../../../data/dataset.js";
import { promptsOf } from "../../design.js";

/**
 * Intl.Segmenter takes time in proportion to the square of a text's length, so it gets pieces of
 * 1,000 characters at most. They end after a space where there is one.
 */
const PIECE = /.{1,1000}$|.{0,999}\s(?=\S)|.{1,1000}/gsu;

/** Stands in for the model's tokens when there is no model: words and marks, in their own case. */
export function wordTokens(dataset: Dataset): number[][] {
  const segmenter = new Intl.Segmenter("en", { granularity: "word" });
  const ids = new Map<string, number>();
  const idOf = (word: string) => ids.getOrInsert(word, ids.size);
  const wordsOf = (piece: string) => Array.from(segmenter.segment(piece), ({ segment }) => segment);
  return promptsOf(dataset).map(({ text }) => {
    const words = (text.match(PIECE) ?? []).flatMap(wordsOf).filter((word) => word !== " ");
    return words.map(idOf);
  });
}

/** Above any vocabulary's size, and small enough that a pair of ids is one exact number. */
const ID_LIMIT = 2 ** 26;
const START_MARKER = -1;

/** Each token with the one before it, as one number. */
export function tokenPairs(tokens: readonly number[]): number[] {
  return tokens.map((token, i) => (tokens[i - 1] ?? START_MARKER) * ID_LIMIT + token);
}
