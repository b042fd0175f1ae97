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
const MAX_ROWS_IN_SPAN = 500;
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
  const itemsOf = (ids: Numbers) => new Set(ITEMS_OF[baseline](Array.from(ids)));
  return bagFeatures(toBags(tokens, itemsOf), toBags(decoyTokens, itemsOf));
}

/** Sets of items, end to end. Typed arrays keep tens of millions of them off the heap. */
interface Bags {
  items: Float64Array;
  /** Where each set ends. */
  ends: Int32Array;
}

function toBags(texts: readonly Numbers[], itemsOf: (ids: Numbers) => Set<number>): Bags {
  const items = new Float64Array(texts.reduce((sum, ids) => sum + ids.length, 0));
  let count = 0;
  const ends = Int32Array.from(texts, (ids) => {
    for (const item of itemsOf(ids)) items[count++] = item;
    return count;
  });
  return { items: items.subarray(0, count), ends };
}

/** Numbers the distinct items in order of appearance. A Map would hold only 2^24 of them. */
function numberItems(items: Float64Array): { width: number; columnOf(item: number): number } {
  const sorted = items.toSorted();
  let width = 0;
  for (const item of sorted) if (item !== sorted[width - 1]) sorted[width++] = item;
  function rankOf(item: number): number {
    let low = 0;
    for (let high = width; low < high; ) {
      const middle = (low + high) >>> 1;
      if (sorted[middle] < item) low = middle + 1;
      else high = middle;
    }
    return low;
  }
  const columns = new Int32Array(width).fill(-1);
  let next = 0;
  for (const item of items) {
    const rank = rankOf(item);
    if (columns[rank] < 0) columns[rank] = next++;
  }
  return {
    width,
    columnOf(item) {
      const rank = rankOf(item);
      return rank < width && sorted[rank] === item ? columns[rank] : -1;
    },
  };
}

/** One column for each item that occurs in some row: 1 where it does. */
function bagFeatures(bags: Bags, decoyBags: Bags): Features {
  const { width, columnOf } = numberItems(bags.items);
  function toDesign({ items, ends }: Bags): SparseDesign {
    const ones = new Int32Array(items.length + ends.length);
    const starts = new Int32Array(ends.length + 1);
    let count = 0;
    for (const [row, end] of ends.entries()) {
      for (let at = ends[row - 1] ?? 0; at < end; at++) {
        const column = columnOf(items[at]);
        if (column >= 0) ones[count++] = column;
      }
      ones[count++] = width;
      starts[row + 1] = count;
    }
    return new SparseDesign(ones, starts, width);
  }
  const design = toDesign(bags);
  const { rows } = design;

  const counts = design.combine(asRow(new Float64Array(rows).fill(1))).data;
  const shares = counts.map((count) => count / rows);
  const features: Features = {
    rows,
    decoys: decoyBags.ends.length,
    penalty: penaltyFor(shares.reduce((sum, share) => sum + share * (1 - share), 0)),
    design,
    decoyDesign: toDesign(decoyBags),
    restore: (weights) => ({ weights: weights.slice(0, width), bias: weights[width] }),
  };
  return rows <= MAX_ROWS_IN_SPAN ? inSpan(features) : features;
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
