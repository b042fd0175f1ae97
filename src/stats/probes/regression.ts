import { rowOf, stack } from "../algebra.js";
import type { Design, Preconditioner } from "../features/design.js";
import { Descent, type Loss, type Objective } from "./descent.js";
import { balancedWeights, type Trainer, type TrainingData } from "./trainer.js";

const MAX_SHARED_STEPS = 500;
const FIRST_STEPS_ALONE = 4;
const MAX_STEPS_ALONE = 10_000;

/**
 * Penalised regression, solved to convergence. A fold's fit is close to the fit on all rows. So
 * every fold starts from that fit and is preconditioned by its Hessian, and one product serves all
 * folds at each step. Each objective has a single minimum, so the start leaks nothing into it.
 */
export async function regressionTrainer(data: TrainingData, loss: Loss): Promise<Trainer> {
  const { features, signs } = data;
  const { design, penalty } = features;
  const objective = { loss, signs, penalty };
  const labels = signs.map((sign) => (sign + 1) / 2);
  const allRows = balancedWeights(labels, () => true) ?? signs.map(() => 1);
  const start = fromZero(design, objective, allRows);
  const shared = await solveAlone(data, start);

  return async (rowWeights) => {
    const fits = rowWeights.map((weights) => new Descent(objective, weights, start));
    await descend(data, fits, shared, MAX_SHARED_STEPS);
    for (const fit of fits) if (!fit.hasConverged) await solveAlone(data, fit);
    return stack(fits.map((fit) => fit.weights));
  };
}

export function fromZero(design: Design, objective: Objective, rowWeights: Float64Array): Descent {
  const zero = { weights: new Float64Array(design.columns), scores: new Float64Array(design.rows) };
  return new Descent(objective, rowWeights, zero);
}

/** Uses the fit's own Hessian, renewed less and less often as it settles. Returns the last one. */
export async function solveAlone(data: TrainingData, fit: Descent): Promise<Preconditioner> {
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
