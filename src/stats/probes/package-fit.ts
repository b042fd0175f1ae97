import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

/** One run of the package, on some of the rows. */
export interface PackageFit {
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
export async function fitByPackage(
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
