import type { Matrix } from "../../native/matrix.js";
import type { Numbers } from "../numbers.js";
import type { Pause } from "../pause.js";
import { createRandom } from "../random.js";

/** Turns gradients into steps, both [fits, columns], by the inverse of something near the Hessian. */
export type Preconditioner = (gradients: Matrix) => Matrix;

/**
 * The rows that a probe reads, as a linear map. The last column is all ones: its weight is the
 * intercept, which is never penalised. Each call serves many fits at once, one to a matrix row.
 */
export interface DesignMatrix {
  readonly rows: number;
  readonly columns: number;
  /** Weights [fits, columns] to scores [fits, rows]. */
  score(weights: Matrix): Matrix;
  /** Amounts [fits, rows] to weighted sums of the rows, [fits, columns]. */
  combine(amounts: Matrix): Matrix;
  /** [rows, other.rows] */
  innerProducts(other: this): Matrix;
  /** For a loss with these second derivatives at each row. */
  preconditioner(curvatures: Float64Array, penalty: number, pause: Pause): Promise<Preconditioner>;
}

/** `score = weights · row + bias`. Above zero means label 1. */
export interface LinearFit {
  weights: Float64Array;
  bias: number;
}

/** Rows and decoys in the form that probes are fitted on. Prepare them once for each layer. */
export interface Features {
  readonly rows: number;
  readonly decoys: number;
  /** [row]: a number that two rows share only if no probe that holds out groups can tell them apart. */
  readonly fingerprints: (groups: Numbers) => Float64Array;
  /** The L2 penalty: the inverse of scikit-learn's C. */
  readonly penalty: number;
  readonly design: DesignMatrix;
  readonly decoyDesign: DesignMatrix;
  /** Turns weights on the design's columns into a fit on the rows as they were given. */
  restore(weights: Float64Array): LinearFit;
}

/** The penalty for centred rows of this mean squared length. Nothing is tuned to the labels. */
export function penaltyFor(meanSquaredLength: number): number {
  return 0.025 * meanSquaredLength || 1;
}

/** The same whole numbers every time, small enough that any sum of them is exact. */
export function fingerprintWeights(count: number): Float64Array {
  const random = createRandom(0);
  return Float64Array.from({ length: count }, () => Math.floor(2 ** 34 * random.uniform()));
}
