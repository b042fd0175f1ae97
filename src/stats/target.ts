import { invalid } from "../errors.js";
import type { Task } from "../task.js";
import type { Features } from "./features/design.js";
import type { Folds, Guards } from "./folds.js";
import { assignFolds } from "./folds.js";
import { effectiveSize, labelSizes } from "./groups.js";
import { wilson } from "./inference.js";
import { aurocByGroup, balancedAccuracy, credit } from "./metrics.js";
import type { Interval, Numbers } from "./numbers.js";
import { mean, pick, range } from "./numbers.js";
import type { Loss } from "./probes/descent.js";
import { logisticLoss } from "./probes/descent.js";
import { drawShuffles } from "./shuffle/draw.js";
import type { ShuffleTest } from "./shuffle/shuffle-test.js";
import { shuffleTest } from "./shuffle/shuffle-test.js";
/** Held-out accuracy, with its 95% interval. */
export interface Estimate {
  accuracy: number;
  interval: Interval;
}

/** What probes predict for each row, and how such predictions are fitted, scored and tested. */
export interface Target {
  /** [row]: what the loss compares each score with. */
  readonly values: Float64Array;
  /** The loss of the default probe. */
  readonly loss: Loss;
  /** The accuracy of a probe that knows nothing. */
  readonly chance: number;
  /** Each row's weight in a fit on some rows, or undefined if nothing can be learned from them. */
  rowWeights(isTrainedOn: (row: number) => boolean): Float64Array | undefined;
  assignFolds(groups: Numbers, seed: number): Folds;
  /** On `rows`. Default: all. */
  estimate(scores: Numbers, groups: Numbers, rows?: readonly number[]): Estimate;
  /** One value for each group, whose mean is `chance` for a probe that knows nothing. Probes are compared by these. */
  byGroup(scores: Numbers, groups: Numbers, fingerprints: Features["fingerprints"]): Float64Array;
  shuffle(groups: Numbers, folds: Numbers, seed: number, guards?: Guards): Shuffler;
}

/** One set of shuffles of the target, for every layer to be tested against. */
export interface Shuffler {
  count: number;
  test(features: Features, task?: Task): Promise<ShuffleTest>;
}

/** Labels of 0 and 1, which count equally however many rows each has. */
export function twoLabels(labels: Numbers): Target {
  const stray = Array.from(labels).findIndex((label) => label !== 0 && label !== 1);
  if (stray >= 0) throw invalid(`labels[${stray}]`, "0 or 1", labels[stray]);
  return {
    values: Float64Array.from(labels, (label) => 2 * label - 1),
    loss: logisticLoss,
    chance: 0.5,
    rowWeights(isTrainedOn) {
      const sizes = labelSizes(labels, isTrainedOn);
      if (sizes.includes(0)) return undefined;
      const weights = new Float64Array(labels.length);
      for (let row = 0; row < weights.length; row++) {
        if (isTrainedOn(row)) weights[row] = (sizes[0] + sizes[1]) / (2 * sizes[labels[row]]);
      }
      return weights;
    },
    assignFolds: (groups, seed) => assignFolds(labels, groups, seed),
    estimate(scores, groups, rows = range(labels.length)) {
      const [own, ownScores] = [pick(labels, rows), pick(scores, rows)];
      const hasBoth = own.includes(0) && own.includes(1);
      const accuracy = hasBoth ? balancedAccuracy(ownScores, own) : mean(credit(ownScores, own));
      return { accuracy, interval: wilson(accuracy, effectiveSize(own, pick(groups, rows))) };
    },
    byGroup: (scores, groups, fingerprints) =>
      aurocByGroup(scores, labels, groups, fingerprints(groups)),
    shuffle(groups, folds, seed, guards) {
      const shuffles = drawShuffles(labels, groups, folds, { seed, guards });
      return {
        count: shuffles.count,
        test: (features, task) => shuffleTest(features, shuffles, task),
      };
    },
  };
}
