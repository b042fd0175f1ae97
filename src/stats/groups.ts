import { indicesByKey, type Numbers } from "./numbers.js";

/** Numbers groups from 0 in order of appearance, after joining those that share a text. */
export function mergeGroups(
  groups: ArrayLike<number | string>,
  texts: readonly string[] = [],
): Int32Array {
  // Union-find over rows: each row points towards the first row of its merged group.
  const parents = Int32Array.from({ length: groups.length }, (_, row) => row);
  function rootOf(start: number): number {
    let row = start;
    while (parents[row] !== row) {
      parents[row] = parents[parents[row]];
      row = parents[row];
    }
    return row;
  }

  for (const keys of [groups, texts]) {
    const lastRows = new Map<number | string, number>();
    for (let row = 0; row < keys.length; row++) {
      const roots = [rootOf(row), rootOf(lastRows.get(keys[row]) ?? row)];
      parents[Math.max(...roots)] = Math.min(...roots);
      lastRows.set(keys[row], row);
    }
  }

  const merged = new Int32Array(groups.length);
  let count = 0;
  for (let row = 0; row < merged.length; row++) {
    const root = rootOf(row);
    merged[row] = root === row ? count++ : merged[root];
  }
  return merged;
}

export interface Group {
  rows: number[];
  /** How many of its rows hold each label. */
  sizes: [number, number];
}

export function listGroups(labels: Numbers, groups: Numbers): Group[] {
  return [...indicesByKey(groups).values()].map((rows) => {
    const sizes: Group["sizes"] = [0, 0];
    for (const row of rows) sizes[labels[row]]++;
    return { rows, sizes };
  });
}

export function holdsBothLabels({ sizes }: Group): boolean {
  return sizes[0] > 0 && sizes[1] > 0;
}

export interface GroupCounts {
  groups: number;
  /** Groups that hold the label found in fewer groups. */
  withRarerLabel: number;
  /** Every group is one negative row and one positive row. */
  paired: boolean;
}

export function countGroups(labels: Numbers, groups: Numbers): GroupCounts {
  const listed = listGroups(labels, groups);
  const holding = (label: number) => listed.filter(({ sizes }) => sizes[label] > 0).length;
  return {
    groups: listed.length,
    withRarerLabel: Math.min(holding(0), holding(1)),
    paired: listed.every(({ sizes }) => sizes[0] === 1 && sizes[1] === 1),
  };
}

/** How many rows hold each label, among those that `isCounted` accepts. */
export function labelSizes(
  labels: Numbers,
  isCounted: (row: number) => boolean = () => true,
): [number, number] {
  const sizes: [number, number] = [0, 0];
  for (let row = 0; row < labels.length; row++) if (isCounted(row)) sizes[labels[row]]++;
  return sizes;
}

/**
 * How many independent rows the data is worth, for the label with fewer: (Σm)² / Σm² over each
 * group's m rows of it. That is the number of groups when they are of one size.
 */
export function effectiveSize(labels: Numbers, groups: Numbers): number {
  const listed = listGroups(labels, groups);
  const sizes = [0, 1].map((label) => {
    const sumOf = (power: number) =>
      listed.reduce((sum, { sizes }) => sum + sizes[label] ** power, 0);
    return sumOf(1) ** 2 / sumOf(2);
  });
  return Math.min(...sizes.filter(Number.isFinite));
}
