import type { Features } from "../../../stats/index.js";

/** One of several sets of features, of which the strongest stands for the baseline. */
export interface Candidate {
  features: Features;
  column?: string;
  /**
   * It counts only if it gives the label away, and more than the features before it do. The best
   * of several tries is above chance by luck alone, and would hide a weak signal that is real.
   */
  isExtra?: boolean;
}

/** In how many rows each item occurs. */
export function rowCounts<Row, Item>(
  rows: readonly Row[],
  itemsOf: (row: Row) => Item[],
): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const row of rows) {
    for (const item of new Set(itemsOf(row))) counts.set(item, (counts.get(item) ?? 0) + 1);
  }
  return counts;
}
