import { countGroups, type Group, holdsBothLabels, labelSizes, listGroups } from "./groups.js";
import { indicesByKey, type Numbers, range } from "./numbers.js";
import { createRandom } from "./random.js";

/** As a fold: the row is neither trained on nor scored. */
export const LEFT_OUT = -1;

const MAX_PAIRS_LEFT_OUT_SINGLY = 100;
const MAX_FOLDS = 10;

export interface Folds {
  count: number;
  ofRow: Int32Array;
}

/** Leaves one pair out up to 100 pairs. Otherwise makes up to ten stratified folds of whole groups. */
export function assignFolds(labels: Numbers, groups: Numbers, seed: number): Folds {
  const listed = listGroups(labels, groups);
  const ofRow = new Int32Array(labels.length);

  // Pairs that were merged for sharing a text are still balanced, and are left out together.
  const isBalanced = listed.every(({ sizes }) => sizes[0] === sizes[1]);
  if (isBalanced && labels.length <= 2 * MAX_PAIRS_LEFT_OUT_SINGLY) {
    for (const [fold, { rows }] of listed.entries()) for (const row of rows) ofRow[row] = fold;
    return { count: listed.length, ofRow };
  }

  const half = Math.floor(countGroups(labels, groups).withRarerLabel / 2);
  const count = Math.min(MAX_FOLDS, Math.max(2, half), listed.length);
  const totals = labelSizes(labels);
  const folds = range(count).map((fold) => ({ fold, sizes: [0, 0] }));
  for (const group of createRandom(seed).shuffle(listed).sort(hardestToPlaceFirst)) {
    // The fold with the smallest share of this group's labels, and then with the fewest rows.
    const overlap = (sizes: number[], label: number) =>
      (sizes[label] * group.sizes[label]) / (totals[label] ** 2 || 1);
    const crowding = (sizes: number[]) => overlap(sizes, 0) + overlap(sizes, 1);
    const [emptiest] = folds.toSorted(
      ({ sizes: a }, { sizes: b }) => crowding(a) - crowding(b) || a[0] + a[1] - b[0] - b[1],
    );
    for (const row of group.rows) {
      ofRow[row] = emptiest.fold;
      emptiest.sizes[labels[row]]++;
    }
  }
  return { count, ofRow };
}

function hardestToPlaceFirst(a: Group, b: Group): number {
  return Number(holdsBothLabels(b)) - Number(holdsBothLabels(a)) || b.rows.length - a.rows.length;
}

/** The rows of each fold, without those that are left out. */
export function rowsByFold(folds: Numbers): Map<number, number[]> {
  const rows = indicesByKey(folds);
  rows.delete(LEFT_OUT);
  return rows;
}

/** Whether holding out any one fold leaves both labels to train on. */
export function canTrain(labels: Numbers, folds: Numbers): boolean {
  const members = [...rowsByFold(folds).values()];
  const foldsHolding = (label: number) =>
    members.filter((rows) => rows.some((row) => labels[row] === label)).length;
  return foldsHolding(0) > 1 && foldsHolding(1) > 1;
}
