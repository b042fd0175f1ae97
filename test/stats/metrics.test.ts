import { expect, it } from "vitest";
import { oneLabelGroups } from "../../bench/calibration/designs.js";
import {
  aurocByGroup,
  bagFeatures,
  balancedAccuracy,
  createProbe,
  credit,
  mean,
  prepareFeatures,
  shareFlagged,
  twoLabels,
} from "../../src/stats/index.js";
import { dense, expectClose, expected, times } from "./synthetic.js";

it.each(Object.entries(expected.studies))("matches scikit-learn: %s", (_, study) => {
  const { scores, labels, groups } = study;
  expect(balancedAccuracy(scores, labels)).toBeCloseTo(study.accuracy, 9);
  expect(mean(aurocByGroup(scores, labels, groups))).toBeCloseTo(study.auroc, 9);
});

it("gives a tie half credit, and skips rows without a score", () => {
  const scores = [1e-7, -1e-7, 2, 2, Number.NaN];
  const labels = [0, 1, 0, 1, 1];
  expect([...credit(scores, labels)]).toEqual([0.5, 0.5, 0, 1, Number.NaN]);
  expect(balancedAccuracy(scores, labels)).toBe(0.5);
  expect(shareFlagged(scores)).toBe(0.5);
});

it("counts scores that differ only by rounding as ties in the AUROC", () => {
  expect(mean(aurocByGroup([1e-7, -1e-7, 2, 2], [0, 1, 0, 1], [0, 0, 1, 1]))).toBe(0.5);
});

it("gives each pair its own part of the AUROC", () => {
  expect([...aurocByGroup([-1, 1, 1, 1], [0, 1, 0, 1], [0, 0, 1, 1])]).toEqual([1, 0.5]);
});

it.each(Object.entries(expected.aurocs))("matches the reference by group: %s", (name, wanted) => {
  const { labels, groups } = expected.studies[name];
  expectClose(aurocByGroup(wanted.scores, labels, groups), wanted.plain, 1e-9);
  expectClose(aurocByGroup(wanted.scores, labels, groups, wanted.kinds), wanted.tied, 1e-9);
});

it("gives a two-valued feature its own AUROC, however the folds order its equal rows", async () => {
  const labels = times(40, (row) => row % 2);
  const values = labels.map((label, row) => (row < 10 ? 1 - label : label));
  const rows = times(40, Number);
  for (const features of [
    bagFeatures(40, 0, (row) => [values[row]]),
    bagFeatures(40, 0, (row) => [values[row], 2 + row]),
    prepareFeatures(dense(values.map((value) => [value]))),
    prepareFeatures(dense(values.map((value) => times(50, (j) => 0.1 * j * value)))),
  ]) {
    const { scores } = await createProbe("logistic", features, twoLabels(labels)).heldOut(rows);
    expect(mean(aurocByGroup(scores, labels, rows))).toBeLessThan(0.6);
    expect(mean(aurocByGroup(scores, labels, rows, features.fingerprints(rows)))).toBeCloseTo(
      0.75,
      12,
    );
  }
});

it("puts a bag at chance when no word occurs in two groups, whatever their sizes", async () => {
  const { labels, groups } = oneLabelGroups(44, (group) => (group < 4 ? 15 : 1));
  const target = twoLabels(labels);
  const features = bagFeatures(labels.length, 0, (row) => [groups[row], 100 + row]);
  const folds = target.assignFolds(groups, 0).ofRow;
  const { scores } = await createProbe("logistic", features, target).heldOut(folds);
  expect(mean(aurocByGroup(scores, labels, groups))).toBeLessThan(0.45);
  expect(mean(target.byGroup(scores, groups, features.fingerprints))).toBe(0.5);
});
