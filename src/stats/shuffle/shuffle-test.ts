import { InputError, invalid } from "../../errors.js";
import type { Task } from "../../task.js";
import { asDense } from "../features/dense-design.js";
import type { Features } from "../features/design.js";
import { centralInterval, type Interval, mean, type Numbers } from "../numbers.js";
import { createPause } from "../pause.js";
import type { Shuffles } from "./draw.js";
import { Batch } from "./draw.js";
import { refitByNormalEquations } from "./normal-equations.js";
import { refitBySmoother } from "./smoother.js";
import { Tally } from "./tally.js";

const SHUFFLES_AT_ONCE = 1000;
/** Up to here the n x n route is the quicker one, and its matrix takes at most 32 MB. */
const MAX_SMOOTHED_ROWS = 2048;

export interface ShuffleTest {
  /** How well held-out scores follow the labels. Entry 0 is for the real labels. */
  separations: Float64Array;
  /** The shuffles' balanced accuracy: its mean and its middle 95%. */
  mean: number;
  band: Interval;
}

/**
 * Refits every fold for every shuffle. It uses ridge regression, which is linear in the labels, and
 * with equal classes is the logistic probe's first Newton step. Takes features from `prepareFeatures`.
 */
export async function shuffleTest(
  features: Features,
  shuffles: Shuffles,
  task?: Task,
): Promise<ShuffleTest> {
  const { design, penalty, rows } = asDense(features);
  if (shuffles.unitOf.length !== rows)
    throw invalid("shuffles", `${rows} rows`, shuffles.unitOf.length);
  if (shuffles.folds.length < 2) throw new InputError("The shuffle test needs at least two folds.");
  const pause = createPause(task);
  const ridge = 4 * penalty;
  const refit =
    rows <= Math.max(MAX_SMOOTHED_ROWS, design.columns)
      ? await refitBySmoother(design, ridge, shuffles, pause)
      : refitByNormalEquations(design, ridge, pause);

  const total = shuffles.count + 1;
  const separations = new Float64Array(total);
  const accuracies = new Float64Array(total);
  for (let start = 0; start < total; start += SHUFFLES_AT_ONCE) {
    const batch = new Batch(shuffles, start, Math.min(SHUFFLES_AT_ONCE, total - start));
    const tally = new Tally(batch);
    for await (const { rows, scores } of refit(batch)) {
      tally.add(rows, scores);
      await pause();
    }
    const result = tally.finish();
    separations.set(result.separations, start);
    accuracies.set(result.accuracies, start);
  }

  const shuffled = accuracies.subarray(1);
  return { separations, mean: mean(shuffled), band: centralInterval(shuffled) };
}

/**
 * One p for each layer's `separations`. Each is compared with the best layer of every shuffle, so
 * looking at many layers costs no false alarms (Westfall and Young, 1993).
 */
export function familyP(separations: readonly Numbers[]): number[] {
  const best = new Float64Array(separations[0]?.length ?? 0).fill(Number.NEGATIVE_INFINITY);
  for (const layer of separations) {
    for (let k = 0; k < best.length; k++) best[k] = Math.max(best[k], layer[k]);
  }
  return separations.map(
    (layer) => best.filter((value) => value >= layer[0] - 1e-9).length / best.length,
  );
}
