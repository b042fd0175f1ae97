import { addProduct } from "../../native/matrix.js";
import { addToDiagonal, block, pickRows, product, rowOf, transposed, zeros } from "../algebra.js";
import { inverseCholesky, solve } from "../cholesky.js";
import { type DenseDesignMatrix, ROWS_AT_ONCE } from "../features/dense-design.js";
import { batches } from "../numbers.js";
import type { Pause } from "../pause.js";
import type { Refit, Shuffles } from "./draw.js";

/**
 * Ridge scores are linear in the labels, so one [rows, units] matrix refits every fold. With H the
 * hat matrix of the fit on all rows, the unseen rows f score (I - H[f, f])⁻¹ H[f, rest] y[rest].
 */
export async function refitBySmoother(
  design: DenseDesignMatrix,
  ridge: number,
  shuffles: Shuffles,
  pause: Pause,
): Promise<Refit> {
  const { folds, unseen, units, unitOf, orientations } = shuffles;
  const factor = await design.factorHessian(new Float64Array(design.rows).fill(1), ridge, pause);
  // H is this times its own transpose.
  const whitened = product(design.matrix, transposed(factor));
  const smoother = zeros(design.rows, units);

  let top = 0;
  for (const [fold, rows] of unseen.entries()) {
    const own = pickRows(whitened, rows, zeros(rows.length, design.columns));
    const hat = product(own, transposed(whitened));
    const complement = zeros(rows.length, rows.length);
    const byUnit = zeros(rows.length, units);
    for (let i = 0; i < rows.length; i++) {
      const influences = rowOf(hat, i);
      for (let j = 0; j < rows.length; j++) {
        complement.data[i * rows.length + j] = -influences[rows[j]];
        influences[rows[j]] = 0;
      }
      for (let row = 0; row < influences.length; row++) {
        byUnit.data[i * units + unitOf[row]] += orientations[row] * influences[row];
      }
    }
    addToDiagonal(complement, 1);
    const { data } = solve(inverseCholesky(complement), byUnit);
    smoother.data.set(data.subarray(0, folds[fold].length * units), top * units);
    top += folds[fold].length;
    await pause();
  }

  const order = folds.flat();
  let signs = zeros(0, 0);
  let scores = signs;
  return async function* (batch) {
    if (signs.columns !== batch.size) {
      signs = zeros(units, batch.size);
      scores = zeros(Math.min(order.length, ROWS_AT_ONCE), batch.size);
    }
    for (let unit = 0; unit < units; unit++) rowOf(signs, unit).set(batch.signsOfUnit(unit));
    let done = 0;
    for (const rows of batches(order, ROWS_AT_ONCE)) {
      scores.data.fill(0);
      const part = block(smoother, done, 0, rows.length, units);
      addProduct(block(scores, 0, 0, rows.length, batch.size), part, signs);
      yield { rows, scores };
      done += rows.length;
    }
  };
}
