import { asRow } from "../algebra.js";
import { type Numbers, quantile } from "../numbers.js";
import { type Features, penaltyFor } from "./design.js";
import { inSpan } from "./span.js";
import { SparseDesign } from "./sparse-design.js";
import { type DenseRows, prepareFeatures } from "./standardize.js";

export const TEXT_BASELINES = [
  "tokens",
  "tokenPairs",
  "firstToken",
  "lastToken",
  "length",
] as const;
export type TextBaseline = (typeof TEXT_BASELINES)[number];

/** Above any vocabulary's size, and small enough that a pair of ids is one exact number. */
const ID_LIMIT = 2 ** 26;
const START_MARKER = -1;
/** Up to here, an n x n matrix is quicker to fit on than the bags are. */
const MOST_ROWS_IN_SPAN = 500;
const LENGTH_KNOTS = [0.1, 0.3, 0.5, 0.7, 0.9];

const ITEMS_OF = {
  tokens: (ids) => ids,
  tokenPairs: (ids) => ids.map((id, i) => (ids[i - 1] ?? START_MARKER) * ID_LIMIT + id),
  firstToken: (ids) => ids.slice(0, 1),
  lastToken: (ids) => ids.slice(-1),
} satisfies Record<string, (ids: number[]) => number[]>;

/** One text baseline's features, from the token ids of each row and each decoy. Not z-scored. */
export function textFeatures(
  baseline: TextBaseline,
  tokens: readonly Numbers[],
  decoyTokens: readonly Numbers[] = [],
): Features {
  if (baseline === "length") return lengthFeatures(tokens, decoyTokens);
  const itemsOf = (ids: Numbers) => [...new Set(ITEMS_OF[baseline](Array.from(ids)))];
  return bagFeatures(tokens.map(itemsOf), decoyTokens.map(itemsOf));
}

/** One column for each item that occurs in some row: 1 where it does. */
function bagFeatures(bags: number[][], decoyBags: number[][]): Features {
  const columns = new Map<number, number>();
  for (const bag of bags) {
    for (const item of bag) if (!columns.has(item)) columns.set(item, columns.size);
  }
  const width = columns.size;
  const encode = (bag: number[]) =>
    bag.map((item) => columns.get(item)).filter((column) => column !== undefined);

  const design = new SparseDesign(bags.map(encode), width);
  const counts = design.combine(asRow(new Float64Array(bags.length).fill(1))).data;
  const shares = counts.map((count) => count / bags.length);
  const features: Features = {
    rows: bags.length,
    decoys: decoyBags.length,
    penalty: penaltyFor(shares.reduce((sum, share) => sum + share * (1 - share), 0)),
    design,
    decoyDesign: new SparseDesign(decoyBags.map(encode), width),
    restore: (weights) => ({ direction: weights.slice(0, width), intercept: weights[width] }),
  };
  return bags.length <= MOST_ROWS_IN_SPAN ? inSpan(features) : features;
}

/** Hat functions of the token count, so that a probe can find "neither short nor long" too. */
function lengthFeatures(tokens: readonly Numbers[], decoyTokens: readonly Numbers[]): Features {
  const lengths = tokens.map((ids) => ids.length);
  const knots = [...new Set(LENGTH_KNOTS.map((share) => quantile(lengths, share)))];
  const toRows = (texts: readonly Numbers[]): DenseRows => ({
    data: Float64Array.from(texts.flatMap((ids) => hats(ids.length, knots))),
    rows: texts.length,
    columns: knots.length,
  });
  return prepareFeatures(toRows(tokens), { decoys: toRows(decoyTokens), scale: false });
}

/** Each hat is 1 at its knot and 0 at the next ones. The outer two stay at 1 beyond theirs. */
function hats(length: number, knots: number[]): number[] {
  return knots.map((knot, k) => {
    const neighbour = knots[length < knot ? k - 1 : k + 1];
    return neighbour === undefined ? 1 : Math.max(0, (neighbour - length) / (neighbour - knot));
  });
}
