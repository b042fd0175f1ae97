import { expect, it } from "vitest";
import {
  auroc,
  balancedAccuracy,
  credit,
  groupAccuracies,
  mean,
  shareFlagged,
} from "../../src/stats/index.js";
import { expected } from "./synthetic.js";

it.each(Object.entries(expected.studies))("matches scikit-learn: %s", (_, study) => {
  const { scores, labels, groups } = study;
  expect(balancedAccuracy(scores, labels)).toBeCloseTo(study.accuracy, 9);
  expect(mean(groupAccuracies(scores, labels, groups))).toBeCloseTo(study.accuracy, 9);
  expect(auroc(scores, labels)).toBeCloseTo(study.auroc, 9);
});

it("gives a tie half credit, and skips rows without a score", () => {
  const scores = [1e-7, -1e-7, 2, 2, Number.NaN];
  const labels = [0, 1, 0, 1, 1];
  expect([...credit(scores, labels)]).toEqual([0.5, 0.5, 0, 1, Number.NaN]);
  expect(balancedAccuracy(scores, labels)).toBe(0.5);
  expect(auroc(scores, labels)).toBe(0.5);
  expect(shareFlagged(scores)).toBe(0.5);
});

it("gives each pair its own accuracy", () => {
  expect([...groupAccuracies([-1, 1, 1, 1], [0, 1, 0, 1], [0, 0, 1, 1])]).toEqual([1, 0.5]);
});
