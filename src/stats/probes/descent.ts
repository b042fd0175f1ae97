import { addScaled, dot } from "../algebra.js";

/** Fills in a fit's `slopes` and `curvatures`: the loss's derivatives at each row's score. */
export type Loss = (fit: Descent, targets: Float64Array) => void;

export const logisticLoss: Loss = ({ scores, rowWeights, slopes, curvatures }, targets) => {
  for (let row = 0; row < scores.length; row++) {
    // 1 - p, where p is the probability that the score gives the true label.
    const miss = 1 / (1 + Math.exp(targets[row] * scores[row]));
    slopes[row] = -rowWeights[row] * targets[row] * miss;
    curvatures[row] = rowWeights[row] * miss * (1 - miss);
  }
};

/** (score - target)² / 8, which curves as the logistic loss does at zero. */
export const squaredLoss: Loss = ({ scores, rowWeights, slopes, curvatures }, targets) => {
  for (let row = 0; row < scores.length; row++) {
    curvatures[row] = rowWeights[row] / 4;
    slopes[row] = curvatures[row] * (scores[row] - targets[row]);
  }
};

/** The weighted sum of the loss over rows, plus `penalty / 2` times the squared weights. */
export interface Objective {
  loss: Loss;
  targets: Float64Array;
  penalty: number;
}

/** A fit has converged when Newton's decrement is below this. Scores are then right to about 1e-7. */
const TOLERANCE = 3e-9;
const FLAT_ENOUGH = 0.1;
const MAX_TRIAL_STEPS = 40;

/** One fit on its way down, by preconditioned nonlinear conjugate gradients. It does no products. */
export class Descent {
  /** [columns] */
  readonly weights: Float64Array;
  readonly direction: Float64Array;
  private readonly lastGradient: Float64Array;
  /** [rows] */
  readonly scores: Float64Array;
  readonly slopes: Float64Array;
  readonly curvatures: Float64Array;
  private lastNewtonDecrement = Number.POSITIVE_INFINITY;
  hasConverged = false;

  constructor(
    readonly objective: Objective,
    readonly rowWeights: Float64Array,
    start: { weights: Float64Array; scores: Float64Array },
  ) {
    this.weights = start.weights.slice();
    this.direction = new Float64Array(start.weights.length);
    this.lastGradient = new Float64Array(start.weights.length);
    this.scores = start.scores.slice();
    this.slopes = new Float64Array(rowWeights.length);
    this.curvatures = new Float64Array(rowWeights.length);
    objective.loss(this, objective.targets);
  }

  /** Forgets earlier directions, which a new preconditioner makes useless. */
  restart(): void {
    this.lastNewtonDecrement = Number.POSITIVE_INFINITY;
  }

  addPenaltyTo(gradient: Float64Array): void {
    addScaled(gradient, this.weights, this.objective.penalty, this.weights.length - 1);
  }

  /** Chooses the next direction by Polak and Ribière's rule. `step` is the preconditioned gradient. */
  turn(gradient: Float64Array, step: Float64Array): void {
    const { direction, lastGradient } = this;
    // Its square, as are the other values of this name.
    const newtonDecrement = dot(gradient, step);
    this.hasConverged = newtonDecrement < TOLERANCE ** 2;
    const kept = Math.max(
      0,
      (newtonDecrement - dot(lastGradient, step)) / this.lastNewtonDecrement,
    );
    for (let j = 0; j < direction.length; j++) direction[j] = kept * direction[j] - step[j];
    lastGradient.set(gradient);
    this.lastNewtonDecrement = newtonDecrement;
  }

  /** Moves to near the lowest point along the direction, which changes the scores by `change`. */
  advance(change: Float64Array): void {
    const { weights, direction, scores, slopes, curvatures } = this;
    const { loss, targets, penalty } = this.objective;
    const penaltySlope = penalty * dot(weights, direction, weights.length - 1);
    const penaltyCurvature = penalty * dot(direction, direction, weights.length - 1);

    // Newton's method on the distance, kept inside what is known to hold the minimum.
    let low = Number.NEGATIVE_INFINITY;
    let high = Number.POSITIVE_INFINITY;
    let distance = 0;
    let firstSlope = 0;
    for (let trial = 0; trial < MAX_TRIAL_STEPS; trial++) {
      let slope = penaltySlope + distance * penaltyCurvature;
      let curvature = penaltyCurvature;
      for (let row = 0; row < change.length; row++) {
        slope += slopes[row] * change[row];
        curvature += curvatures[row] * change[row] * change[row];
      }
      if (trial === 0) firstSlope = slope;
      if (Math.abs(slope) <= FLAT_ENOUGH * Math.abs(firstSlope)) break;

      if (slope < 0) low = distance;
      else high = distance;
      const guess = distance - slope / curvature;
      const next = guess >= low && guess <= high ? guess : (low + high) / 2;
      addScaled(scores, change, next - distance);
      loss(this, targets);
      distance = next;
    }
    addScaled(weights, direction, distance);
  }
}
