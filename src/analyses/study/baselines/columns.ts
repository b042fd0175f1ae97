import { bagFeatures, indicesByKey, mean, pick } from "../../../stats/index.js";
import { cellsOf, mostValuesWithinGroups } from "../../columns.js";
import type { Design } from "../../design.js";
import type { Candidate } from "./candidate.js";

/** Every two columns are tried together among this many, those with the fewest values. */
const MAX_COMBINED = 12;

/** The columns with 2 to `most` values, with the rows of each value. */
function categories(
  design: Design,
  most = design.groupCount / 2,
): { column: string; values: number[][] }[] {
  return design.columns
    .map((column) => ({ column, values: [...indicesByKey(cellsOf(design, column)).values()] }))
    .filter(({ values }) => values.length >= 2 && values.length <= most);
}

function positiveShares({ labels }: Design, values: readonly number[][]): number[] {
  return values.map((rows) => mean(pick(labels, rows)));
}

function fixesLabel(design: Design, values: readonly number[][]): boolean {
  return positiveShares(design, values).every((share) => share === 0 || share === 1);
}

/** A column that is the same in both twins cannot tell them apart. */
function isEven(design: Design, values: readonly number[][]): boolean {
  return new Set(positiveShares(design, values)).size === 1;
}

/** Each is either the label again, or a confound that no test can separate from it. */
export function columnsThatFixLabel(design: Design): string[] {
  return categories(design)
    .filter(({ values }) => fixesLabel(design, values))
    .map(({ column }) => column);
}

/** The other columns, one-hot: all together, then each alone, then the combinations of two. */
export function* columnFeatures(design: Design): Generator<Candidate> {
  const usable = categories(design).filter(({ values }) => !fixesLabel(design, values));
  const rowCount = design.labels.length;
  const items = usable.map(({ values }, index) => numberRows(design, values, index * rowCount));
  const featuresOf = (some: Float64Array[]) =>
    bagFeatures(rowCount, 0, (row) => some.map((ofRow) => ofRow[row]));
  yield { features: featuresOf(items), column: usable.length === 1 ? usable[0].column : undefined };
  for (const [index, { column, values }] of usable.entries()) {
    if (usable.length > 1 && !isEven(design, values))
      yield { features: featuresOf([items[index]]), column };
  }
  for (const { column, values } of categories(design, mostValuesWithinGroups(design))) {
    if (
      values.length > design.groupCount / 2 &&
      !isEven(design, values) &&
      !fixesLabel(design, values)
    ) {
      yield { features: featuresOf([numberRows(design, values)]), column, isExtra: true };
    }
  }
  const fewest = [...usable.keys()]
    .sort((a, b) => usable[a].values.length - usable[b].values.length)
    .slice(0, MAX_COMBINED);
  const combined = bestCombination(
    design,
    fewest.map((index) => items[index]),
  );
  if (combined) yield { features: featuresOf([combined]), isExtra: true };
}

/** Each row's combination of values, in the two columns whose combinations tell most of the label. */
function bestCombination(design: Design, columns: readonly Float64Array[]): Float64Array | null {
  const overall = mean(design.labels);
  let best = { z: 0, values: [] as number[][] };
  for (const [index, first] of columns.entries()) {
    for (const second of columns.slice(0, index)) {
      const keys = Array.from(first, (value, row) => `${value} ${second[row]}`);
      const values = [...indicesByKey(keys).values()];
      if (values.length > mostValuesWithinGroups(design)) continue;
      const chiSquared =
        positiveShares(design, values).reduce(
          (sum, share, value) => sum + values[value].length * (share - overall) ** 2,
          0,
        ) /
        (overall * (1 - overall));
      const z = (chiSquared - values.length) / Math.sqrt(2 * values.length);
      if (z > best.z) best = { z, values };
    }
  }
  return best.z > 0 ? numberRows(design, best.values) : null;
}

/** For each row, the index of its value, counted from `first`. */
function numberRows({ labels }: Design, values: readonly number[][], first = 0): Float64Array {
  const ofRow = new Float64Array(labels.length);
  for (const [value, rows] of values.entries()) for (const row of rows) ofRow[row] = first + value;
  return ofRow;
}
