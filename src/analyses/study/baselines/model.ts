// Features from the parts of a model that hold no layer's residual.

import { gatherRows, meanOfRows } from "../../../model/rows.js";
import type { EncodedPrompt } from "../../../model/text/positions.js";
import { ownIndices, ownTokens } from "../../../model/text/positions.js";
import type { Model, Tokenizer } from "../../../model/types.js";
import type { DenseRows, Features } from "../../../stats/index.js";
import {
  bagFeatures,
  hatFeatures,
  mean,
  pick,
  prepareFeatures,
  range,
} from "../../../stats/index.js";
import { lastWordSpan } from "../../words.js";
import type { Candidate } from "./candidate.js";
import { rowCounts } from "./candidate.js";

/** Enough of a text's end to hold its last word and closing punctuation. */
const TAIL_TOKENS = 32;

/** The indices, in `tokens`, of the text's last word. A text with no word gives its last token. */
function lastWordTokens(
  { tokens, textStart, textEnd, turns }: EncodedPrompt,
  tokenizer: Tokenizer,
): number[] {
  const first = Math.max(turns?.at(-1)?.start ?? textStart, textEnd - TAIL_TOKENS);
  const views = tokenizer.view(tokens.slice(first, textEnd));
  const span = lastWordSpan(views.map(({ text }) => text).join(""));
  if (!span) return [textEnd - 1];
  let end = 0;
  return views.flatMap((view) => {
    const start = end;
    end += view.text.length;
    return end > span[0] && start < span[1]
      ? range(view.end - view.start).map((i) => first + view.start + i)
      : [];
  });
}

/** For each row, the mean input embedding of its text, and of its last word. */
export interface Embeddings {
  mean: DenseRows;
  lastWord: DenseRows;
  /** [row]: the indices of that word's tokens. */
  lastWords: number[][];
  /** For each position that has a baseline of its own: the tokens read in each row, and their mean. */
  read: { tokens: number[][]; mean: DenseRows }[];
  /** [place, width]: the input embeddings of the rows' tokens. */
  table: Float32Array;
  placeOf(token: number): number;
}

export async function embed(
  model: Model,
  rows: readonly EncodedPrompt[],
  read: number[][][] = [],
): Promise<Embeddings> {
  const { width } = model.info;
  const lastWords = rows.map((prompt) => lastWordTokens(prompt, model.tokenizer));
  const places = new Map<number, number>();
  for (const tokens of [...rows.map(ownTokens), ...read.flat()]) {
    for (const token of tokens) if (!places.has(token)) places.set(token, places.size);
  }
  const table = await model.embeddings([...places.keys()]);
  const placeOf = (token: number) => places.get(token) as number;

  function meansOf(tokensOf: (row: number) => number[]): DenseRows {
    const data = new Float32Array(rows.length * width);
    for (let row = 0; row < rows.length; row++) {
      // Added in one order, the same tokens give the same mean to the last bit.
      const own = Int32Array.from(tokensOf(row), placeOf).sort();
      if (own.length > 0) data.set(meanOfRows(gatherRows(table, own, width), width), row * width);
    }
    return { data, rows: rows.length, columns: width };
  }
  return {
    mean: meansOf((row) => ownTokens(rows[row])),
    lastWord: meansOf((row) => pick(rows[row].tokens, lastWords[row])),
    lastWords,
    read: read.map((tokens) => ({ tokens, mean: meansOf((row) => tokens[row]) })),
    table,
    placeOf,
  };
}

/** Each weight shrinks by those that come before it, so that the first rare tokens have most say. */
function fading(weights: readonly number[]): number[] {
  let left = 1;
  return weights.map((weight) => {
    const faded = left * weight;
    left *= 1 - weight;
    return faded;
  });
}

/** From the rarity of a text's tokens to their weights: all rare tokens, the first, and the last. */
const WEIGHTINGS = [
  (rarities: number[]) => rarities,
  fading,
  (rarities: number[]) => fading(rarities.toReversed()).reverse(),
];

/**
 * The plain mean, and then means that favour rare tokens. In the plain one, a long or varied frame
 * drowns the word that matters, and two words that swap places change nothing.
 */
export function* meanEmbeddingFeatures(
  prompts: readonly EncodedPrompt[],
  embeddings: Embeddings,
  withExtras: boolean,
): Generator<Candidate> {
  yield { features: prepareFeatures(embeddings.mean) };

  if (!withExtras) return;
  const { rows: rowCount, columns: width } = embeddings.mean;
  const rows = prompts.slice(0, rowCount);
  const { table, placeOf } = embeddings;
  const counts = rowCounts(rows, ownTokens);
  const rarityOf = (token: number) =>
    (1 - Math.log(counts.get(token) as number) / Math.log(rowCount + 1)) ** 2;
  for (const weigh of WEIGHTINGS) {
    const data = new Float32Array(rowCount * width);
    for (const [row, prompt] of rows.entries()) {
      const tokens = ownTokens(prompt);
      const weights = weigh(tokens.map(rarityOf));
      const sum = total(weights);
      for (const [at, token] of tokens.entries()) {
        const [start, share] = [placeOf(token) * width, weights[at] / sum];
        for (let i = 0; i < width; i++) data[row * width + i] += share * table[start + i];
      }
    }
    yield { features: prepareFeatures({ data, rows: rowCount, columns: width }), isExtra: true };
  }
}

/** The tokens that a position reads, as a bag and by their mean embedding. */
export function* tokensReadFeatures({ read }: Embeddings): Generator<Candidate> {
  for (const { tokens, mean } of read) {
    yield { features: prepareFeatures(mean) };
    yield { features: bagFeatures(tokens.length, 0, (row) => tokens[row]), isExtra: true };
  }
}

function total(values: Iterable<number>): number {
  return [...values].reduce((a, b) => a + b, 0);
}

/** The sum, mean and minimum of each text's token log-probabilities, and its last word's sum. */
export function surprisalFeatures(
  prompts: readonly EncodedPrompt[],
  logProbabilities: readonly Float32Array[],
  lastWords: readonly number[][],
): Features {
  const own = logProbabilities.map((all, row) => pick(all, ownIndices(prompts[row])));
  return hatFeatures(own.length, [
    own.map(total),
    own.map(mean),
    own.map((values) => values.reduce((a, b) => Math.min(a, b))),
    logProbabilities.map((all, row) => total(pick(all, lastWords[row]))),
  ]);
}
