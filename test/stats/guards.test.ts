import { describe, expect, it } from "vitest";
import { rowOf } from "../../src/stats/algebra.js";
import {
  createProbe,
  drawShuffles,
  familyP,
  guardByWords,
  LEFT_OUT,
  prepareFeatures,
  scoreRows,
  shuffleTest,
  twoLabels,
} from "../../src/stats/index.js";
import { Batch } from "../../src/stats/shuffle/draw.js";
import { refitByNormalEquations } from "../../src/stats/shuffle/normal-equations.js";
import { refitBySmoother } from "../../src/stats/shuffle/smoother.js";
import { dense, expectClose, expected, times } from "./synthetic.js";

const pause = async () => {};

describe.each(Object.entries(expected.guarded))("beside the reference: %s", (name, wanted) => {
  const { rows, labels, groups, folds } = expected.studies[name];
  const features = prepareFeatures(dense(rows));
  const guards = guardByWords(groups, (row) => wanted.texts[row].split(" "))(folds);
  const shuffles = drawShuffles(labels, groups, folds, { seed: 0, guards });

  it("guards the same rows", () => {
    expect(wanted.guards.flat().length).toBeGreaterThan(20);
    const found = times(guards.size, (fold) => guards.get(fold).toSorted((a, b) => a - b));
    expect(found).toEqual(wanted.guards);
  });

  it("gives the guarded held-out scores, and the fits that make them", async () => {
    const probe = createProbe("logistic", features, twoLabels(labels));
    expectClose((await probe.heldOut(folds, [], guards)).scores, wanted.scores, 1e-6);
    const fits = await probe.fitFolds(folds, guards);
    const refitted = folds.map((fold, row) => scoreRows(fits.get(fold), dense(rows))[row]);
    expectClose(refitted, wanted.scores, 1e-6);
  });

  it("gives the guarded statistic, and its p within sampling error", async () => {
    const { separations } = await shuffleTest(features, shuffles);
    expect(separations[0]).toBeCloseTo(wanted.separation, 6);
    expect(Math.abs(familyP([separations])[0] - wanted.p)).toBeLessThan(0.02);
  });

  it.each([
    ["n x n", (design, ridge) => refitBySmoother(design, ridge, shuffles, pause)],
    ["d x d", (design, ridge) => refitByNormalEquations(design, ridge, pause)],
  ])("refits without the guarded rows by the %s route", async (_, route) => {
    const refit = await route(features.design, 4 * features.penalty);
    const found = [];
    for await (const { rows, scores } of refit(new Batch(shuffles, 0, 3))) {
      for (const [i, row] of rows.entries()) [found[row]] = rowOf(scores, i);
    }
    expectClose(found, wanted.refitScores, 1e-6);
  });
});

it("guards by the rarest words first, and stops at half of the other groups", () => {
  const texts = ["rare some all", "some all", "some all", "rare all", "all", "all", "all"];
  const guardsOfFirst = (count) => {
    const folds = times(count, (row) => (row === 0 ? 0 : LEFT_OUT));
    return guardByWords(times(count, Number), (row) => texts[row].split(" "))(folds).get(0);
  };
  expect(guardsOfFirst(7)).toEqual([3, 1, 2]);
  expect(guardsOfFirst(6)).toEqual([3]);
});
