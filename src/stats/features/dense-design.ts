import type { Matrix } from "../../native/matrix.js";
import {
  addLowerGram,
  addToDiagonal,
  pickRows,
  product,
  rowOf,
  scale,
  transposed,
  zeros,
} from "../algebra.js";
import { inverseCholesky } from "../cholesky.js";
import { batches, range } from "../numbers.js";
import type { Pause } from "../pause.js";
import type { DesignMatrix, Features, Preconditioner } from "./design.js";

/** How many rows to copy at a time, so that no second copy of a design is held. */
export const ROWS_AT_ONCE = 512;

export class DenseDesignMatrix implements DesignMatrix {
  readonly columns: number;
  readonly matrix: Matrix;

  /** Zeros in `width` columns, for the caller to fill, and then the column of ones. */
  constructor(
    readonly rows: number,
    width: number,
  ) {
    this.columns = width + 1;
    this.matrix = zeros(rows, this.columns);
    for (let row = 0; row < rows; row++) this.matrix.data[row * this.columns + width] = 1;
  }

  score(weights: Matrix): Matrix {
    return product(weights, transposed(this.matrix));
  }

  combine(amounts: Matrix): Matrix {
    return product(amounts, this.matrix);
  }

  innerProducts(other: DenseDesignMatrix): Matrix {
    return other.score(this.matrix);
  }

  async preconditioner(
    curvatures: Float64Array,
    penalty: number,
    pause: Pause,
  ): Promise<Preconditioner> {
    const factor = await this.factorHessian(curvatures, penalty, pause);
    return (gradients) => product(product(gradients, transposed(factor)), factor);
  }

  /** The `inverseCholesky` of Xᵀ diag(curvatures) X plus the penalty. */
  async factorHessian(curvatures: Float64Array, penalty: number, pause: Pause): Promise<Matrix> {
    const hessian = zeros(this.columns, this.columns);
    const buffer = zeros(Math.min(this.rows, ROWS_AT_ONCE), this.columns);
    const curved = range(this.rows).filter((row) => curvatures[row] > 0);
    for (const rows of batches(curved, ROWS_AT_ONCE)) {
      const picked = pickRows(this.matrix, rows, buffer);
      for (const [i, row] of rows.entries()) scale(rowOf(picked, i), Math.sqrt(curvatures[row]));
      addLowerGram(hessian, picked);
      await pause();
    }
    addToDiagonal(hessian, penalty, this.columns - 1);
    return inverseCholesky(hessian);
  }
}

/** Features whose rows are held in full, and centred. */
export interface DenseFeatures extends Features {
  readonly design: DenseDesignMatrix;
  readonly decoyDesign: DenseDesignMatrix;
}

export function asDense(features: Features): DenseFeatures {
  if (features.design instanceof DenseDesignMatrix) return features as DenseFeatures;
  throw new TypeError("Expected features from prepareFeatures, but got a large bag of tokens.");
}
