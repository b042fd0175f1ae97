import { InputError } from "../../errors.js";
import type { Matrix } from "../../native/matrix.js";
import type { Task } from "../../task.js";
import { dot, rowOf, scale, stack } from "../algebra.js";
import type { DesignMatrix, Features, LinearFit, Preconditioner } from "../features/design.js";
import { labelSizes } from "../groups.js";
import type { Numbers } from "../numbers.js";
import { range } from "../numbers.js";
import type { Pause } from "../pause.js";
import { createPause } from "../pause.js";
import type { Target } from "../target.js";
import { twoLabels } from "../target.js";
import { Descent, type Loss, type Objective } from "./descent.js";

export interface TrainingData {
  features: Features;
  target: Pick<Target, "values" | "loss" | "rowWeights">;
  pause: Pause;
  /** For work that cannot pause. */
  signal?: AbortSignal;
}

/**
 * What differs between probes. Takes one weight per row for each fit, 0 for a row it must not see,
 * and returns the weights of the design's columns, [fits, columns].
 */
export type Trainer = (rowWeights: Float64Array[]) => Promise<Matrix>;

const MAX_SHARED_STEPS = 500;
const FIRST_STEPS_ALONE = 4;
const MAX_STEPS_ALONE = 10_000;

/**
 * Penalised regression, solved to convergence. A fold's fit is close to the fit on all rows. So
 * every fold starts from that fit and is preconditioned by its Hessian, and one product serves all
 * folds at each step. Each objective has a single minimum, so the start leaks nothing into it.
 */
export async function regressionTrainer(data: TrainingData, loss: Loss): Promise<Trainer> {
  const { features, target } = data;
  const { design, penalty } = features;
  const objective = { loss, targets: target.values, penalty };
  const allRows = target.rowWeights(() => true) ?? target.values.map(() => 1);
  const start = fromZero(design, objective, allRows);
  const shared = await solveAlone(data, start);

  return async (rowWeights) => {
    const fits = rowWeights.map((weights) => new Descent(objective, weights, start));
    await descend(data, fits, shared, MAX_SHARED_STEPS);
    for (const fit of fits) if (!fit.hasConverged) await solveAlone(data, fit);
    return stack(fits.map((fit) => fit.weights));
  };
}

function fromZero(design: DesignMatrix, objective: Objective, rowWeights: Float64Array): Descent {
  const zero = { weights: new Float64Array(design.columns), scores: new Float64Array(design.rows) };
  return new Descent(objective, rowWeights, zero);
}

/** Uses the fit's own Hessian, renewed less and less often as it settles. Returns the last one. */
async function solveAlone(data: TrainingData, fit: Descent): Promise<Preconditioner> {
  const { features, pause } = data;
  for (let steps = FIRST_STEPS_ALONE; steps <= MAX_STEPS_ALONE; steps *= 3) {
    const own = await features.design.preconditioner(fit.curvatures, fit.objective.penalty, pause);
    fit.restart();
    await descend(data, [fit], own, steps);
    if (fit.hasConverged) return own;
  }
  throw new Error("A probe's fit did not converge.");
}

async function descend(
  { features: { design }, pause }: TrainingData,
  fits: Descent[],
  precondition: Preconditioner,
  mostSteps: number,
): Promise<void> {
  let moving = fits;
  for (let step = 0; step < mostSteps; step++) {
    const gradients = design.combine(stack(moving.map((fit) => fit.slopes)));
    for (const [i, fit] of moving.entries()) fit.addPenaltyTo(rowOf(gradients, i));
    const steps = precondition(gradients);
    for (const [i, fit] of moving.entries()) fit.turn(rowOf(gradients, i), rowOf(steps, i));

    moving = moving.filter((fit) => !fit.hasConverged);
    if (moving.length === 0) return;
    const changes = design.score(stack(moving.map((fit) => fit.direction)));
    for (const [i, fit] of moving.entries()) fit.advance(rowOf(changes, i));
    await pause();
  }
}

/** The difference of the two labels' mean rows, cut halfway between them. */
export function meanDiffTrainer({ features, target }: TrainingData): Trainer {
  const { design, penalty } = features;
  const width = design.columns - 1;

  return async (rowWeights) => {
    const signed = rowWeights.map((weights) =>
      weights.map((weight, row) => weight * target.values[row]),
    );
    const differences = design.combine(stack(signed));
    const sums = design.combine(stack(rowWeights));
    for (let fit = 0; fit < rowWeights.length; fit++) {
      const weights = rowOf(differences, fit);
      const sum = rowOf(sums, fit);
      const totalWeight = sum[width];
      // Dividing by the penalty makes scores independent of the features' unit.
      scale(weights, 2 / (totalWeight * penalty));
      weights[width] = -dot(weights, sum, width) / totalWeight;
    }
    return differences;
  };
}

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
  const target = twoLabels(labels);
  const objective = { loss: target.loss, targets: target.values, penalty: 1 };
  const fit = fromZero(features.design, objective, rowWeights);
  await solveAlone({ features, target, pause: createPause(task) }, fit);
  return features.restore(fit.weights);
}
