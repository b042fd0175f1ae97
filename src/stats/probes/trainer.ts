import type { Matrix } from "../../native/matrix.js";
import type { Features } from "../features/design.js";
import { labelSizes } from "../groups.js";
import type { Numbers } from "../numbers.js";
import type { Pause } from "../pause.js";

export interface TrainingData {
  features: Features;
  /** -1 or 1 for each row. */
  signs: Float64Array;
  pause: Pause;
  /** For work that cannot pause. */
  signal?: AbortSignal;
}

/**
 * What differs between probes. Takes one weight per row for each fit, 0 for a row it must not see,
 * and returns the weights of the design's columns, [fits, columns].
 */
export type Trainer = (rowWeights: Float64Array[]) => Promise<Matrix>;

export function toSigns(labels: Numbers): Float64Array {
  return Float64Array.from(labels, (label) => 2 * label - 1);
}

/** Row weights that give both labels the same total and average 1, or nothing if a label is absent. */
export function balancedWeights(
  labels: Numbers,
  isTrainedOn: (row: number) => boolean,
): Float64Array | undefined {
  const sizes = labelSizes(labels, isTrainedOn);
  if (sizes.includes(0)) return undefined;
  const weights = new Float64Array(labels.length);
  for (let row = 0; row < weights.length; row++) {
    if (isTrainedOn(row)) weights[row] = (sizes[0] + sizes[1]) / (2 * sizes[labels[row]]);
  }
  return weights;
}
