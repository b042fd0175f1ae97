import {
  balancedAccuracy,
  countGroups,
  credit,
  mean,
  mergeGroups,
  type Numbers,
  wilson,
} from "../stats/index.js";
import type { Design } from "./design.js";
import type { Estimate } from "./result.js";
import type { CheckStatus } from "./study/result.js";

export function pick(values: Numbers, rows: readonly number[]): number[] {
  return rows.map((row) => values[row]);
}

/** Balanced accuracy on some of the rows, or plain accuracy when they all have one label. */
export function accuracyOn(design: Design, scores: Numbers, rows: readonly number[]): number {
  const labels = pick(design.labels, rows);
  const picked = pick(scores, rows);
  const hasBoth = labels.includes(0) && labels.includes(1);
  return hasBoth ? balancedAccuracy(picked, labels) : mean(credit(picked, labels));
}

/** Accuracy with its interval, on `rows`, which hold both labels. Default: all. */
export function estimate(
  design: Design,
  scores: Numbers,
  rows: readonly number[] = [...design.labels.keys()],
): Estimate {
  const accuracy = accuracyOn(design, scores, rows);
  const groups = mergeGroups(pick(design.groups, rows));
  const { withRarerLabel } = countGroups(pick(design.labels, rows), groups);
  return { accuracy, interval: wilson(accuracy, withRarerLabel) };
}

/** Passed when the whole interval is above chance, and failed when the estimate itself is not. */
export function againstChance({ accuracy, interval }: Estimate): CheckStatus {
  if (interval[0] > 0.5) return "passed";
  return accuracy > 0.5 ? "inconclusive" : "failed";
}
