import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { InputError } from "../../errors.js";
import { dot, rowOf, stack } from "../algebra.js";
import { DenseDesignMatrix } from "../features/dense-design.js";
import { range } from "../numbers.js";
import type { Trainer, TrainingData } from "./regression.js";

/** The package has no penalty and no stopping test, so stopping early is what limits the fit. */
const STEPS = 300;
/** A fit takes time in proportion to its cells. */
const MAX_CELLS = 500 * 501;

/** Plain gradient descent on the logistic loss, by ml-logistic-regression. */
export function gradientDescentTrainer(data: TrainingData): Trainer {
  const { features, target, signal } = data;
  const signs = target.values;
  const { design } = features;
  if (!(design instanceof DenseDesignMatrix) || design.rows * design.columns > MAX_CELLS) {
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

/** One run of the package, on some of the rows. */
interface PackageFit {
  chosen: number[];
  /** 0 or 1 for each of `chosen`. */
  labels: number[];
  options: { numSteps: number; learningRate: number };
}

// Each of the package's classifiers points away from its own class, so the first points to 1.
const SCRIPT = `
const { parentPort, workerData: { paths, rows, fits } } = require("node:worker_threads");
const LogisticRegression = require(paths[0]);
const { Matrix } = require(paths[1]);
parentPort.postMessage(fits.map(({ chosen, labels, options }) => {
  const model = new LogisticRegression(options);
  model.train(new Matrix(chosen.map((row) => rows[row])), Matrix.columnVector(labels));
  return Float64Array.from(model.classifiers[0].weights.getRow(0));
}));
`;

/** The weights of each fit by ml-logistic-regression. It never yields, so it gets its own thread. */
async function fitByPackage(
  rows: Float64Array[],
  fits: PackageFit[],
  signal?: AbortSignal,
): Promise<Float64Array[]> {
  const { resolve } = createRequire(import.meta.url);
  const paths = [resolve("ml-logistic-regression"), resolve("ml-matrix")];
  const workerData = { paths, rows, fits };
  const worker = new Worker(SCRIPT, { eval: true, execArgv: [], workerData });
  try {
    const [weights] = await once(worker, "message", { signal });
    return weights;
  } finally {
    await worker.terminate();
  }
}
