import { describe, expect, it } from "vitest";
import { InputError } from "../../../src/errors.js";
import {
  createProbe,
  fitPlainLogistic,
  LEFT_OUT,
  prepareFeatures,
  scoreRows,
  twoLabels,
} from "../../../src/stats/index.js";
import { dense, expectClose, expected, times } from "../synthetic.js";

describe.each(Object.entries(expected.studies))("beside scikit-learn: %s", (_, study) => {
  const { labels, folds } = study;
  const rows = dense(study.rows);
  const features = prepareFeatures(rows, { decoys: dense(study.decoys) });

  it("gives the logistic probe's held-out scores", async () => {
    const heldOut = await createProbe("logistic", features, twoLabels(labels)).heldOut(
      folds,
      study.decoyFolds,
    );
    expectClose(heldOut.scores, study.scores, 1e-6);
    expectClose(heldOut.decoyScores, study.decoyScores, 1e-6);
  });

  it("gives the ridge probe's", async () => {
    const { scores } = await createProbe("ridge", features, twoLabels(labels)).heldOut(folds);
    expectClose(scores, study.ridgeScores, 1e-6);
  });

  it("gives them on a subset of the rows", async () => {
    const subset = folds.map((fold) => fold || LEFT_OUT);
    const { scores } = await createProbe("logistic", features, twoLabels(labels)).heldOut(subset);
    expectClose(
      scores.filter((score) => !Number.isNaN(score)),
      study.scoresWithoutFold0,
      1e-6,
    );
  });

  it("gives the unscaled fit with C = 1", async () => {
    const train = times(rows.rows, Number).filter((row) => folds[row] !== 0);
    const unscaled = prepareFeatures(rows, { scale: false });
    const fit = await fitPlainLogistic(unscaled, labels, train);
    expectClose(scoreRows(fit, rows), study.plainScoresWithoutFold0, 1e-5);
    await expect(fitPlainLogistic(unscaled, labels, [0])).rejects.toThrow(InputError);
  });
});
