import { addProduct, type Matrix } from "../native/matrix.js";
import { addLowerGram, block, product, transposed, zeros } from "./algebra.js";

const SMALLEST_SPLIT = 24;

/**
 * The inverse T of the Cholesky factor of a positive definite A, so that A⁻¹ = TᵀT and every later
 * solve is two products. Reads the lower triangle of A, and overwrites it.
 */
export function inverseCholesky(matrix: Matrix): Matrix {
  const inverse = zeros(matrix.rows, matrix.rows);
  invertByHalves(matrix, inverse);
  return inverse;
}

/** A⁻¹ `right`, given the `inverseCholesky` of A. */
export function solve(inverseFactor: Matrix, right: Matrix): Matrix {
  return product(transposed(inverseFactor), product(inverseFactor, right));
}

function invertByHalves(matrix: Matrix, inverse: Matrix): void {
  if (matrix.rows < SMALLEST_SPLIT) {
    invertByRows(matrix, inverse);
    return;
  }
  const upper = matrix.rows >> 1;
  const lower = matrix.rows - upper;
  const t11 = block(inverse, 0, 0, upper, upper);
  const t22 = block(inverse, upper, upper, lower, lower);
  const a22 = block(matrix, upper, upper, lower, lower);

  invertByHalves(block(matrix, 0, 0, upper, upper), t11);
  const l21 = product(block(matrix, upper, 0, lower, upper), transposed(t11));
  addLowerGram(a22, transposed(l21), -1);
  invertByHalves(a22, t22);
  addProduct(block(inverse, upper, 0, lower, upper), t22, product(l21, t11), -1);
}

function invertByRows({ data: a, rows, rowStride }: Matrix, inverse: Matrix): void {
  const { data: t, rowStride: inverseStride } = inverse;
  for (let i = 0; i < rows; i++) {
    // Row i of the factor replaces row i of A.
    const row = i * rowStride;
    for (let j = 0; j <= i; j++) {
      const earlier = j * rowStride;
      let rest = a[row + j];
      for (let k = 0; k < j; k++) rest -= a[row + k] * a[earlier + k];
      a[row + j] = j < i ? rest / a[earlier + j] : Math.sqrt(rest);
    }
    if (!(a[row + i] > 0)) throw new RangeError("The matrix is not positive definite.");

    // Forward substitution gives row i of its inverse.
    for (let j = 0; j <= i; j++) {
      let rest = Number(j === i);
      for (let k = j; k < i; k++) rest -= a[row + k] * t[k * inverseStride + j];
      t[i * inverseStride + j] = rest / a[row + i];
    }
  }
}
