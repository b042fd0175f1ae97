import { rowOf, stack } from "../algebra.js";
import type { Preconditioner } from "../features/design.js";
import { Descent, type Loss, type Objective } from "./descent.js";
import { balancedWeights, type Trainer, type TrainingData } from "./trainer.js";

const MOST_SHARED_STEPS = 500;
const FIRST_STEPS_ALONE = 4;
const MOST_STEPS_ALONE = 8192;

/**
 * Penalised regression, solved to convergence. A fold's fit is close to the fit on all rows. So
 * every fold starts from that fit and is preconditioned by its Hessian, and one product serves all
 * folds at each step. Each objective has a single minimum, so the start leaks nothing into it.
 */
export async function regressionTrainer(data: TrainingData, loss: Loss): Promise<Trainer> {
  const { features, signs, pause } = data;
  const { design, penalty } = features;
  const objective = { loss, signs, penalty };
  const labels = signs.map((sign) => (sign + 1) / 2);
  const allRows = balancedWeights(labels, () => true) ?? signs.map(() => 1);
  const start = await solveFromZero(data, objective, allRows);
  const shared = await design.preconditioner(start.curvatures, penalty, pause);

  return async (rowWeights) => {
    const fits = rowWeights.map((weights) => new Descent(objective, weights, start));
    await descend(data, fits, shared, MOST_SHARED_STEPS);
    for (const fit of fits) await finishAlone(data, fit, penalty);
    return stack(fits.map((fit) => fit.weights));
  };
}

export async function solveFromZero(
  data: TrainingData,
  objective: Objective,
  rowWeights: Float64Array,
): Promise<Descent> {
  const { rows, columns } = data.features.design;
  const zero = { weights: new Float64Array(columns), scores: new Float64Array(rows) };
  const fit = new Descent(objective, rowWeights, zero);
  await finishAlone(data, fit, objective.penalty);
  return fit;
}

/** Uses the fit's own Hessian, renewed less and less often as it settles. */
async function finishAlone(data: TrainingData, fit: Descent, penalty: number): Promise<void> {
  const { features, pause } = data;
  for (let steps = FIRST_STEPS_ALONE; !fit.hasConverged; steps *= 2) {
    if (steps > MOST_STEPS_ALONE) throw new Error("A probe's fit did not converge.");
    const own = await features.design.preconditioner(fit.curvatures, penalty, pause);
    fit.restart();
    await descend(data, [fit], own, steps);
  }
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
