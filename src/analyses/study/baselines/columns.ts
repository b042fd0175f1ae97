import type { Features } from "../../../stats/index.js";
import { bagFeatures, indicesByKey, mean, pick } from "../../../stats/index.js";
import { cellsOf } from "../../columns.js";
import type { Design } from "../../design.js";

/** The columns with 2 to G/2 values, with the rows of each value. */
function categories(design: Design): { column: string; values: number[][] }[] {
  return design.columns
    .map((column) => ({ column, values: [...indicesByKey(cellsOf(design, column)).values()] }))
    .filter(({ values }) => values.length >= 2 && values.length <= design.groupCount / 2);
}

function positiveShares({ labels }: Design, values: readonly number[][]): number[] {
  return values.map((rows) => mean(pick(labels, rows)));
}

function fixesLabel(design: Design, values: readonly number[][]): boolean {
  return positiveShares(design, values).every((share) => share === 0 || share === 1);
}

/** Each is either the label again, or a confound that no test can separate from it. */
export function columnsThatFixLabel(design: Design): string[] {
  return categories(design)
    .filter(({ values }) => fixesLabel(design, values))
    .map(({ column }) => column);
}

/** The other columns, one-hot: all together, and then each alone. */
export function* columnFeatures(design: Design): Generator<Candidate> {
  const usable = categories(design).filter(({ values }) => !fixesLabel(design, values));
  const rowCount = design.labels.length;
  const items = usable.map(({ values }, index) => {
    const ofRow = new Float64Array(rowCount);
    for (const [value, rows] of values.entries())
      for (const row of rows) ofRow[row] = index * rowCount + value;
    return ofRow;
  });
  const featuresOf = (some: Float64Array[]) =>
    bagFeatures(rowCount, 0, (row) => some.map((ofRow) => ofRow[row]));
  yield { features: featuresOf(items), column: usable.length === 1 ? usable[0].column : undefined };
  for (const [index, { column, values }] of usable.entries()) {
    // A column that is the same in both twins cannot tell them apart.
    const isEven = new Set(positiveShares(design, values)).size === 1;
    if (usable.length > 1 && !isEven) yield { features: featuresOf([items[index]]), column };
  }
}

/** One of several sets of features, of which the strongest stands for the baseline. */
export interface Candidate {
  features: Features;
  column?: string;
}
