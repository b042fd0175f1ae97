import { InputError } from "../../errors.js";
import type { Task } from "../../task.js";
import type { Features, LinearFit } from "../features/design.js";
import { labelSizes } from "../groups.js";
import { type Numbers, range } from "../numbers.js";
import { createPause } from "../pause.js";
import { logisticLoss } from "./descent.js";
import { fromZero, solveAlone } from "./regression.js";
import { toSigns } from "./trainer.js";

/**
 * scikit-learn's `LogisticRegression(C=1)` on the rows `train`, solved to convergence: the
 * MirrorProbe study's probe. Prepare the features with `scale: false`.
 */
export async function fitPlainLogistic(
  features: Features,
  labels: Numbers,
  train: readonly number[] = range(features.rows),
  task?: Task,
): Promise<LinearFit> {
  const rowWeights = new Float64Array(features.rows);
  for (const row of train) rowWeights[row] = 1;
  if (labelSizes(labels, (row) => rowWeights[row] > 0).includes(0)) {
    throw new InputError("A probe needs both labels among its training rows. Add more examples.");
  }
  const signs = toSigns(labels);
  const objective = { loss: logisticLoss, signs, penalty: 1 };
  const fit = fromZero(features.design, objective, rowWeights);
  await solveAlone({ features, signs, pause: createPause(task) }, fit);
  return features.restore(fit.weights);
}
