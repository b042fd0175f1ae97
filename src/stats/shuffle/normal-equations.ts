import { addProduct, type Matrix } from "../../native/matrix.js";
import {
  addLowerGram,
  addToDiagonal,
  block,
  copyOf,
  pickRows,
  rowOf,
  scale,
  transposed,
  zeros,
} from "../algebra.js";
import { inverseCholesky, solve } from "../cholesky.js";
import { type DenseDesignMatrix, ROWS_AT_ONCE } from "../features/dense-design.js";
import { batches } from "../numbers.js";
import type { Pause } from "../pause.js";
import type { Refit } from "./draw.js";

/**
 * For many rows: each fold's d x d system is the system of all rows less the fold's own part. It is
 * factored once and solved for all the shuffles, and nothing of size n x n is formed.
 */
export function refitByNormalEquations(
  design: DenseDesignMatrix,
  ridge: number,
  pause: Pause,
): Refit {
  const { matrix, columns } = design;

  return async function* (batch) {
    const { folds, unseen, unitOf, orientations } = batch.shuffles;
    const picked = zeros(ROWS_AT_ONCE, columns);
    const perRow = zeros(ROWS_AT_ONCE, batch.size);

    /** Adds `factor` times the rows' XᵀX to `gram`, and their XᵀY to `moments`. */
    async function addRows(gram: Matrix, moments: Matrix, all: number[], factor: number) {
      for (const rows of batches(all, ROWS_AT_ONCE)) {
        const x = pickRows(matrix, rows, picked);
        for (const [i, row] of rows.entries()) {
          const y = rowOf(perRow, i);
          y.set(batch.signsOfUnit(unitOf[row]));
          if (orientations[row] < 0) scale(y, -1);
        }
        addLowerGram(gram, x, factor);
        addProduct(moments, transposed(x), block(perRow, 0, 0, rows.length, batch.size), factor);
        await pause();
      }
    }

    const allGram = zeros(columns, columns);
    const allMoments = zeros(columns, batch.size);
    addToDiagonal(allGram, ridge, columns - 1);
    await addRows(allGram, allMoments, folds.flat(), 1);

    for (const [index, fold] of folds.entries()) {
      const gram = copyOf(allGram);
      const moments = copyOf(allMoments);
      await addRows(gram, moments, unseen[index], -1);
      const weights = solve(inverseCholesky(gram), moments);
      for (const rows of batches(fold, ROWS_AT_ONCE)) {
        perRow.data.fill(0);
        const scores = block(perRow, 0, 0, rows.length, batch.size);
        addProduct(scores, pickRows(matrix, rows, picked), weights);
        yield { rows, scores };
      }
    }
  };
}
