import { countGroups, holdsBothLabels, listGroups } from "./groups.js";
import { indicesByKey, type Numbers, pick, range } from "./numbers.js";
import { createRandom } from "./random.js";

/** As a fold: the row is neither trained on nor scored. */
export const LEFT_OUT = -1;

const MAX_PAIRS_LEFT_OUT_SINGLY = 100;
const MAX_FOLDS = 10;
/** Data is left out pair by pair when this share of its rows is in pairs. */
const MIN_PAIRED_SHARE = 0.9;

export interface Folds {
  count: number;
  ofRow: Int32Array;
}

/** For each fold, the rows outside it that its probe must not see either. */
export type Guards = ReadonlyMap<number, readonly number[]>;

/** Leaves one pair out up to 100 pairs. Otherwise makes up to ten stratified folds of whole groups. */
export function assignFolds(labels: Numbers, groups: Numbers, seed: number): Folds {
  const listed = listGroups(labels, groups);
  const ofRow = new Int32Array(labels.length);

  // Pairs that were merged for sharing a text are still balanced, and are left out together.
  const paired = listed.reduce(
    (sum, { sizes }) => sum + (sizes[0] === sizes[1] ? 2 * sizes[0] : 0),
    0,
  );
  if (paired >= MIN_PAIRED_SHARE * labels.length && paired <= 2 * MAX_PAIRS_LEFT_OUT_SINGLY) {
    for (const [fold, { rows }] of listed.entries()) for (const row of rows) ofRow[row] = fold;
    return { count: listed.length, ofRow };
  }

  const half = Math.floor(countGroups(labels, groups).withRarerLabel / 2);
  const count = Math.min(MAX_FOLDS, Math.max(2, half), listed.length);
  // A group of one label counts as one row. If folds were evened out by size, large groups would
  // meet small ones, and the shuffle test would take the real labels for special.
  const loads = listed.map((group) => ({
    ...group,
    sizes: holdsBothLabels(group) ? group.sizes : group.sizes.map((size) => Math.min(size, 1)),
  }));
  const totals = [0, 1].map((label) => loads.reduce((sum, { sizes }) => sum + sizes[label], 0));
  const folds = range(count).map((fold) => ({ fold, sizes: [0, 0] }));
  const totalOf = ({ sizes }: { sizes: number[] }) => sizes[0] + sizes[1];
  for (const group of createRandom(seed)
    .shuffle(loads)
    .sort((a, b) => totalOf(b) - totalOf(a))) {
    // The fold with the smallest share of this group's labels, and then with the fewest rows.
    const overlap = (sizes: number[], label: number) =>
      (sizes[label] * group.sizes[label]) / (totals[label] ** 2 || 1);
    const crowding = ({ sizes }: { sizes: number[] }) => overlap(sizes, 0) + overlap(sizes, 1);
    const [emptiest] = folds.toSorted(
      (a, b) => crowding(a) - crowding(b) || totalOf(a) - totalOf(b),
    );
    for (const row of group.rows) ofRow[row] = emptiest.fold;
    for (const label of [0, 1]) emptiest.sizes[label] += group.sizes[label];
  }
  return { count, ofRow };
}

/**
 * Returns a function that guards each fold against the groups that share its rarest words: rarest
 * first, up to half of the other groups. It reads no labels. Groups are numbered from 0.
 */
export function guardByWords(
  groups: Numbers,
  wordsOf: (row: number) => Iterable<string>,
): (folds: Numbers) => Guards {
  const rowsOfGroups = indicesByKey(groups);
  const groupsWith = new Map<string, number[]>();
  for (const [group, rows] of rowsOfGroups) {
    for (const word of new Set(rows.flatMap((row) => [...wordsOf(row)]))) {
      if (!groupsWith.get(word)?.push(group)) groupsWith.set(word, [group]);
    }
  }
  const rarestFirst = [...groupsWith.values()]
    .filter(({ length }) => length > 1)
    .sort((a, b) => a.length - b.length);

  function guardsOf(tested: Set<number>): number[] {
    const guarded = new Set<number>();
    for (const holders of rarestFirst) {
      if (!holders.some((group) => tested.has(group))) continue;
      const more = holders.filter((group) => !tested.has(group) && !guarded.has(group));
      if (guarded.size + more.length > (rowsOfGroups.size - tested.size) / 2) break;
      for (const group of more) guarded.add(group);
    }
    return [...guarded].flatMap((group) => rowsOfGroups.get(group) ?? []);
  }
  return (folds) =>
    new Map(
      [...rowsByFold(folds)].map(([fold, rows]) => [fold, guardsOf(new Set(pick(groups, rows)))]),
    );
}

/** The rows of each fold, without those that are left out. */
export function rowsByFold(folds: Numbers): Map<number, number[]> {
  const rows = indicesByKey(folds);
  rows.delete(LEFT_OUT);
  return rows;
}
