import { InputError } from "../../errors.js";
import { dot, rowOf, stack } from "../algebra.js";
import { DenseDesign } from "../features/dense-design.js";
import { range } from "../numbers.js";
import { fitByPackage, type PackageFit } from "./package-fit.js";
import type { Trainer, TrainingData } from "./trainer.js";

/** The package has no penalty and no stopping test, so stopping early is what limits the fit. */
const STEPS = 300;
/** A fit takes time in proportion to its cells. */
const MAX_CELLS = 500 * 501;

/** Plain gradient descent on the logistic loss, by ml-logistic-regression. */
export function gradientDescentTrainer(data: TrainingData): Trainer {
  const { features, signs, signal } = data;
  const { design } = features;
  if (!(design instanceof DenseDesign) || design.rows * design.columns > MAX_CELLS) {
    throw new InputError(
      `The gradient-descent probe is too slow for ${design.rows} rows. Use the logistic probe, or at most 500 rows.`,
    );
  }

  // The package has no intercept. A constant column stands in, as large as a typical row is long.
  const width = design.columns - 1;
  const rows = range(design.rows).map((row) => rowOf(design.matrix, row).slice());
  const squaredLength = rows.reduce((sum, row) => sum + dot(row, row, width), 0) / rows.length;
  const constant = Math.sqrt(squaredLength) || 1;
  for (const row of rows) row[width] = constant;

  function planFit(rowWeights: Float64Array): PackageFit {
    const chosen = equalLabels(rowWeights, signs);
    // The loss curves by at most a quarter of the summed squares, so this rate never overshoots.
    const learningRate = 4 / chosen.reduce((sum, row) => sum + dot(rows[row], rows[row]), 0);
    const labels = chosen.map((row) => Number(signs[row] > 0));
    return { chosen, labels, options: { numSteps: STEPS, learningRate } };
  }

  return async (rowWeights) => {
    const fits = await fitByPackage(rows, rowWeights.map(planFit), signal);
    for (const weights of fits) weights[width] *= constant;
    return stack(fits);
  };
}

/** The package takes no row weights, so the rarer label's rows are repeated to match the other's. */
function equalLabels(rowWeights: Float64Array, signs: Float64Array): number[] {
  const used = range(signs.length).filter((row) => rowWeights[row] > 0);
  const sides = [-1, 1].map((sign) => used.filter((row) => signs[row] === sign));
  const size = Math.max(sides[0].length, sides[1].length);
  return sides.flatMap((side) => range(size).map((i) => side[i % side.length]));
}
