import { describe, expect, it } from "vitest";
import { InputError } from "../../../src/errors.js";
import { rowOf } from "../../../src/stats/algebra.js";
import {
  assignFolds,
  drawShuffles,
  familyP,
  prepareFeatures,
  shuffleTest,
} from "../../../src/stats/index.js";
import { Batch } from "../../../src/stats/shuffle/draw.js";
import { refitByNormalEquations } from "../../../src/stats/shuffle/normal-equations.js";
import { refitBySmoother } from "../../../src/stats/shuffle/smoother.js";
import { dense, expectClose, expected, twins } from "../synthetic.js";

describe.each(Object.entries(expected.studies))("%s", (_, study) => {
  const { labels, groups, folds } = study;
  const features = prepareFeatures(dense(study.rows));
  const shuffles = drawShuffles(labels, groups, folds, { seed: 0 });

  it("matches the reference's statistic, and its p and band within sampling error", async () => {
    const { separations, band, mean } = await shuffleTest(features, shuffles);
    expect(separations).toHaveLength(10_000);
    expect(separations[0]).toBeCloseTo(study.separation, 6);
    expect(Math.abs(familyP([separations])[0] - study.p)).toBeLessThan(0.02);
    expect(Math.abs(mean - study.band.mean)).toBeLessThan(0.005);
    expectClose(band, [study.band.low, study.band.high], 0.011);
  });

  it("gives each shuffle the statistic that its labels would get as the real ones", async () => {
    const { separations } = await shuffleTest(features, shuffles);
    for (const column of [1, 999, 1000, 9999]) {
      const signs = new Batch(shuffles, column, 1);
      const shuffled = shuffles.unitOf.map((unit, row) =>
        Number(shuffles.orientations[row] * signs.signsOfUnit(unit)[0] > 0),
      );
      const alone = await shuffleTest(
        features,
        drawShuffles(shuffled, groups, folds, { seed: 0, count: 1 }),
      );
      expect(alone.separations[0]).toBeCloseTo(separations[column], 9);
    }
  });

  it("gets the same scores from the n x n and the d x d routes", async () => {
    async function scoresFrom(refit) {
      const all = [];
      for await (const { rows, scores } of refit(new Batch(shuffles, 3, 7))) {
        all.push(...rows.flatMap((row, i) => [row, ...rowOf(scores, i)]));
      }
      return all;
    }
    const pause = async () => {};
    const smoothed = await scoresFrom(await refitBySmoother(features.design, 2, shuffles, pause));
    expectClose(
      await scoresFrom(refitByNormalEquations(features.design, 2, pause)),
      smoothed,
      1e-9,
    );
  });
});

async function pOf({ rows, labels, groups }) {
  const { ofRow } = assignFolds(labels, groups, 0);
  const shuffles = drawShuffles(labels, groups, ofRow, { seed: 0 });
  return familyP([(await shuffleTest(prepareFeatures(dense(rows)), shuffles)).separations])[0];
}

it.each([1, 1e-3, 0])("finds no signal in twins that differ by noise of %f", async (noise) => {
  expect(await pOf(twins({ pairs: 30, width: 80, shift: 0, noise }))).toBeGreaterThan(0.05);
});

it("gives 3,000 rows 999 shuffles, and tells a signal from none", async () => {
  expect(await pOf(twins({ pairs: 1500, width: 4, shift: 0.2, noise: 1 }))).toBe(0.001);
  expect(await pOf(twins({ pairs: 1500, width: 4, shift: 0, noise: 1 }))).toBeGreaterThan(0.05);
});

it("compares each layer with the best layer of each shuffle", () => {
  expect(
    familyP([
      [0.9, 0.1, 0.2, 0.6],
      [0.5, 0.5, 0.1, 0.1],
    ]),
  ).toEqual([0.25, 0.75]);
});

it("refuses a group that is split across folds", () => {
  expect(() => drawShuffles([0, 1], [0, 0], [0, 1], { seed: 0 })).toThrow(InputError);
});
