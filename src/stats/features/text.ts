import { asRow } from "../algebra.js";
import { quantile } from "../numbers.js";
import { type Features, fingerprintWeights, penaltyFor } from "./design.js";
import { inSpan } from "./span.js";
import { SparseDesignMatrix } from "./sparse-design.js";
import { prepareFeatures } from "./standardize.js";

/** Up to here, an n x n matrix is quicker to fit on than the bags are. */
const MAX_ROWS_IN_SPAN = 500;
const KNOTS = [0.1, 0.3, 0.5, 0.7, 0.9];

/**
 * One column for each item that occurs in some row: 1 where it does. `itemsOf` takes the index of
 * a row, or of a decoy, which follow the rows. Not z-scored.
 */
export function bagFeatures(
  rows: number,
  decoys: number,
  itemsOf: (prompt: number) => Iterable<number>,
): Features {
  return featuresOfBags(toBags(0, rows, itemsOf), toBags(rows, decoys, itemsOf));
}

/** Sets of items, end to end. Typed arrays keep tens of millions of them off the heap. */
interface Bags {
  items: Float64Array;
  /** Where each set ends. */
  ends: Int32Array;
}

function toBags(first: number, count: number, itemsOf: (prompt: number) => Iterable<number>): Bags {
  let items = new Float64Array(count);
  let length = 0;
  const ends = Int32Array.from({ length: count }, (_, index) => {
    const bag = [...new Set(itemsOf(first + index))];
    if (length + bag.length > items.length) {
      const full = items;
      items = new Float64Array(2 * (length + bag.length));
      items.set(full);
    }
    items.set(bag, length);
    length += bag.length;
    return length;
  });
  return { items: items.subarray(0, length), ends };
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

function featuresOfBags(bags: Bags, decoyBags: Bags): Features {
  const { width, columnOf } = numberItems(bags.items);
  function toDesign({ items, ends }: Bags): SparseDesignMatrix {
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
    return new SparseDesignMatrix(ones, starts, width);
  }
  const design = toDesign(bags);
  const { rows } = design;

  const counts = design.combine(asRow(new Float64Array(rows).fill(1))).data;
  const shares = counts.map((count) => count / rows);
  const features: Features = {
    rows,
    decoys: decoyBags.ends.length,
    fingerprints(groups) {
      // An item that only one group holds has no weight in the fit that scores that group.
      const isShared = design.sharedColumns(groups);
      const mixture = fingerprintWeights(design.columns).map((weight, j) => weight * isShared[j]);
      return design.score(asRow(mixture)).data;
    },
    penalty: penaltyFor(shares.reduce((sum, share) => sum + share * (1 - share), 0)),
    design,
    decoyDesign: toDesign(decoyBags),
    restore: (weights) => ({ weights: weights.slice(0, width), bias: weights[width] }),
  };
  return rows <= MAX_ROWS_IN_SPAN ? inSpan(features) : features;
}

/**
 * Hat functions of each quantity, so that a probe can find "neither short nor long" too. A quantity
 * has one number for each of the `rows`, and then for each decoy. Not z-scored.
 */
export function hatFeatures(rows: number, quantities: readonly number[][]): Features {
  const knots = quantities.map((values) => [
    ...new Set(KNOTS.map((share) => quantile(values.slice(0, rows), share))),
  ]);
  const columns = knots.flat().length;
  const data = Float64Array.from(
    quantities[0].flatMap((_, prompt) =>
      quantities.flatMap((values, k) => hats(values[prompt], knots[k])),
    ),
  );
  const decoys = {
    data: data.subarray(rows * columns),
    rows: quantities[0].length - rows,
    columns,
  };
  return prepareFeatures({ data, rows, columns }, { decoys, scale: false });
}

/** Each hat is 1 at its knot and 0 at the next ones. The outer two stay at 1 beyond theirs. */
function hats(value: number, knots: number[]): number[] {
  return knots.map((knot, k) => {
    const neighbour = knots[value < knot ? k - 1 : k + 1];
    return neighbour === undefined ? 1 : Math.max(0, (neighbour - value) / (neighbour - knot));
  });
}
