import { InputError, invalid } from "../../errors.js";
import { dot, rowOf } from "../algebra.js";
import { quantile, range } from "../numbers.js";
import { DenseDesignMatrix, type DenseFeatures } from "./dense-design.js";
import { type Features, fingerprintWeights, type LinearFit, penaltyFor } from "./design.js";
import { inSpan } from "./span.js";

/** Row `i` starts at `i * rowStride`, so one layer of [prompt, layer, width] needs no copy. */
export interface DenseRows {
  data: Float32Array | Float64Array;
  rows: number;
  columns: number;
  /** Defaults to `columns`. */
  rowStride?: number;
}

interface FeatureOptions {
  decoys?: DenseRows;
  /** Whether to divide each column by its standard deviation. Defaults to true. */
  scale?: boolean;
}

/** Centres and z-scores by the rows alone. That reads no labels, so it may see every fold. */
export function prepareFeatures(rows: DenseRows, options: FeatureOptions = {}): Features {
  const { decoys = { ...rows, rows: 0 }, scale = true } = options;
  const width = rows.columns;
  if (rows.rows < 1) throw invalid("rows", "at least one row", rows.rows);
  const design = toDesign(rows, width);
  const decoyDesign = toDesign(decoys, width);

  const { means, variances } = columnMoments(design);
  if (!variances.every(Number.isFinite)) {
    throw new InputError("The features hold NaN or infinity. Remove or recompute those rows.");
  }
  const factors = scale ? inverseDeviations(variances) : new Float64Array(width).fill(1);
  standardize(design, means, factors);
  standardize(decoyDesign, means, factors);

  const mixture = fingerprintWeights(width);
  const features: DenseFeatures = {
    rows: rows.rows,
    decoys: decoys.rows,
    fingerprints: () =>
      Float64Array.from(range(rows.rows), (row) => dot(mixture, rowOf(design.matrix, row))),
    penalty: penaltyFor(
      variances.reduce((sum, variance, j) => sum + variance * factors[j] ** 2, 0),
    ),
    design,
    decoyDesign,
    restore(weights) {
      const raw = factors.map((factor, j) => factor * weights[j]);
      return { weights: raw, bias: weights[width] - dot(raw, means) };
    },
  };
  return rows.rows < width ? inSpan(features) : features;
}

/** Applies a fit to raw rows. */
export function scoreRows({ weights, bias }: LinearFit, rows: DenseRows): Float64Array {
  checkShape(rows, weights.length);
  const row = new Float64Array(rows.columns);
  return Float64Array.from({ length: rows.rows }, (_, index) => {
    row.set(rawRow(rows, index));
    return dot(weights, row) + bias;
  });
}

function rawRow({ data, columns, rowStride = columns }: DenseRows, row: number) {
  return data.subarray(row * rowStride, row * rowStride + columns);
}

function checkShape(rows: DenseRows, width: number): void {
  if (rows.columns !== width) throw invalid("columns", String(width), rows.columns);
  if (rows.rows > 0 && rawRow(rows, rows.rows - 1).length < width) {
    throw invalid("data", `${rows.rows} rows of ${width} values`, `${rows.data.length} values`);
  }
}

function toDesign(rows: DenseRows, width: number): DenseDesignMatrix {
  checkShape(rows, width);
  const design = new DenseDesignMatrix(rows.rows, width);
  for (let row = 0; row < rows.rows; row++) rowOf(design.matrix, row).set(rawRow(rows, row));
  return design;
}

/** Sums are taken about the first row, so a constant column has a variance of exactly zero. */
function columnMoments({ matrix, rows, columns }: DenseDesignMatrix) {
  const origin = rowOf(matrix, 0);
  const sums = new Float64Array(columns - 1);
  const squares = new Float64Array(columns - 1);
  for (let i = 0; i < rows; i++) {
    const row = rowOf(matrix, i);
    for (let j = 0; j < sums.length; j++) {
      const offset = row[j] - origin[j];
      sums[j] += offset;
      squares[j] += offset * offset;
    }
  }
  return {
    means: sums.map((sum, j) => origin[j] + sum / rows),
    variances: squares.map((square, j) => square / rows - (sums[j] / rows) ** 2),
  };
}

/** The floor keeps a nearly constant column's rounding noise from being blown up. */
function inverseDeviations(variances: Float64Array): Float64Array {
  const deviations = variances.map(Math.sqrt);
  const varying = deviations.filter((deviation) => deviation > 0);
  const floor = varying.length > 0 ? 1e-3 * quantile(varying, 0.5) : 1;
  return deviations.map((deviation) => 1 / Math.max(deviation, floor));
}

function standardize(
  { matrix }: DenseDesignMatrix,
  means: Float64Array,
  factors: Float64Array,
): void {
  for (let i = 0; i < matrix.rows; i++) {
    const row = rowOf(matrix, i);
    for (let j = 0; j < means.length; j++) row[j] = (row[j] - means[j]) * factors[j];
  }
}
