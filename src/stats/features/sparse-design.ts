import type { Matrix } from "../../native/matrix.js";
import { asRow, dot, rowOf, zeros } from "../algebra.js";
import type { Numbers } from "../numbers.js";
import type { DesignMatrix, Preconditioner } from "./design.js";

/** Wide bags leave many directions that only the penalty curves, which the full diagonal overstates. */
const DAMPING = 0.2;

/** Rows of zeros and ones, held as the columns of their ones. */
export class SparseDesignMatrix implements DesignMatrix {
  readonly rows: number;
  readonly columns: number;

  /**
   * Row `i` has ones in the distinct columns from `ones[starts[i]]` up to `ones[starts[i + 1]]`.
   * The last of them is `width`, the intercept's.
   */
  constructor(
    private readonly ones: Int32Array,
    private readonly starts: Int32Array,
    width: number,
  ) {
    this.rows = starts.length - 1;
    this.columns = width + 1;
  }

  /** [column]: 1 if rows of more than one group hold it, and otherwise 0. */
  sharedColumns(groups: Numbers): Uint8Array {
    const { ones, starts, rows, columns } = this;
    const lastRows = new Int32Array(columns).fill(-1);
    const isShared = new Uint8Array(columns);
    for (let row = 0; row < rows; row++) {
      for (let at = starts[row]; at < starts[row + 1]; at++) {
        const last = lastRows[ones[at]];
        if (last >= 0 && groups[last] !== groups[row]) isShared[ones[at]] = 1;
        lastRows[ones[at]] = row;
      }
    }
    return isShared;
  }

  score(weights: Matrix): Matrix {
    const scores = zeros(weights.rows, this.rows);
    for (let fit = 0; fit < weights.rows; fit++)
      this.scoreInto(rowOf(scores, fit), rowOf(weights, fit));
    return scores;
  }

  private scoreInto(scores: Float64Array, weights: Float64Array): void {
    const { ones, starts, rows } = this;
    for (let row = 0; row < rows; row++) {
      let sum = 0;
      for (let k = starts[row], end = starts[row + 1]; k < end; k++) sum += weights[ones[k]];
      scores[row] = sum;
    }
  }

  combine(amounts: Matrix): Matrix {
    const sums = zeros(amounts.rows, this.columns);
    for (let fit = 0; fit < amounts.rows; fit++) {
      const sum = rowOf(sums, fit);
      const amount = rowOf(amounts, fit);
      for (let row = 0; row < this.rows; row++) this.addRow(sum, row, amount[row]);
    }
    return sums;
  }

  private addRow(sum: Float64Array, row: number, amount: number): void {
    const { ones, starts } = this;
    for (let k = starts[row], end = starts[row + 1]; k < end; k++) sum[ones[k]] += amount;
  }

  innerProducts(other: SparseDesignMatrix): Matrix {
    const products = zeros(this.rows, other.rows);
    const spread = new Float64Array(this.columns);
    for (let row = 0; row < this.rows; row++) {
      this.addRow(spread, row, 1);
      other.scoreInto(rowOf(products, row), spread);
      this.addRow(spread, row, -1);
    }
    return products;
  }

  /** The Hessian's diagonal, after centring each column to part it from the intercept. */
  async preconditioner(curvatures: Float64Array, penalty: number): Promise<Preconditioner> {
    const width = this.columns - 1;
    const sums = this.combine(asRow(curvatures)).data;
    const total = sums[width];
    const means = sums.map((sum) => sum / total);
    const inverses = sums.map((sum, j) => 1 / (DAMPING * sum * (1 - means[j]) + penalty));

    return (gradients) => {
      const steps = zeros(gradients.rows, this.columns);
      for (let fit = 0; fit < gradients.rows; fit++) {
        const gradient = rowOf(gradients, fit);
        const step = rowOf(steps, fit);
        const shift = gradient[width];
        for (let j = 0; j < width; j++) step[j] = (gradient[j] - means[j] * shift) * inverses[j];
        step[width] = shift / total - dot(means, step, width);
      }
      return steps;
    };
  }
}
