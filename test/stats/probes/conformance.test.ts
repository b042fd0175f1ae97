import { describe, expect, it } from "vitest";
import { InputError } from "../../../src/errors.js";
import {
  assignFolds,
  balancedAccuracy,
  createProbe,
  createRandom,
  LEFT_OUT,
  prepareFeatures,
  scoreRows,
  twoLabels,
} from "../../../src/stats/index.js";
import { PROBE_KINDS } from "../../../src/stats/probes/probe.js";
import { cosine, dense, expectClose, times, twins } from "../synthetic.js";

const SHAPES = [
  { pairs: 16, width: 160 },
  { pairs: 40, width: 8 },
];

describe.each(PROBE_KINDS)("the %s probe", (name) => {
  const probeOn = (rows, labels, task?) =>
    createProbe(name, prepareFeatures(dense(rows)), twoLabels(labels), task);

  describe.each(SHAPES)("on $pairs pairs of width $width", (shape) => {
    const { rows, labels, groups, difference } = twins({ ...shape, shift: 4, noise: 0.1 });
    const folds = groups.map((group) => group % 4);

    it("points along the pairs' constant difference", async () => {
      const { weights: direction } = await probeOn(rows, labels).fit();
      expect(cosine(direction, difference)).toBeGreaterThan(0.95);
    });

    it("gives the same fit twice, and its negative for swapped labels", async () => {
      const fit = await probeOn(rows, labels).fit();
      expect(await probeOn(rows, labels).fit()).toEqual(fit);
      const swapped = await probeOn(
        rows,
        labels.map((label) => 1 - label),
      ).fit();
      const negated = [...fit.weights, fit.bias].map((value) => -value);
      expectClose([...swapped.weights, swapped.bias], negated, 1e-9);
    });

    it("scores rows and decoys as its fits on raw rows do", async () => {
      const decoys = dense(rows.slice(0, 3).map((row) => row.map((value) => 1 - value)));
      const probe = createProbe(name, prepareFeatures(dense(rows), { decoys }), twoLabels(labels));
      const { scores, decoyScores } = await probe.heldOut(folds, [2, 0, LEFT_OUT]);
      const fits = await probe.fitFolds(folds);
      const scoreOf = (fold, source, row) => scoreRows(fits.get(fold), source)[row];
      expectClose(
        scores,
        folds.map((fold, row) => scoreOf(fold, dense(rows), row)),
        1e-7,
      );
      expectClose(decoyScores.slice(0, 2), [scoreOf(2, decoys, 0), scoreOf(0, decoys, 1)], 1e-7);
      expect(decoyScores[2]).toBeNaN();
      expect(balancedAccuracy(scores, labels)).toBe(1);
    });

    it("never reads the labels of held-out or left-out rows", async () => {
      const partial = folds.map((fold) => (fold === 3 ? LEFT_OUT : fold));
      const changed = labels.map((label, row) => (partial[row] <= 0 ? 1 - label : label));
      const before = (await probeOn(rows, labels).heldOut(partial)).scores;
      const after = (await probeOn(rows, changed).heldOut(partial)).scores;
      const inFold = (fold) => (_, row) => partial[row] === fold;
      expectClose(after.filter(inFold(0)), before.filter(inFold(0)), 2e-7);
      expect(before.filter(inFold(LEFT_OUT)).every(Number.isNaN)).toBe(true);
    });

    it("is at chance on near-identical twins with arbitrary labels", async () => {
      const alike = twins({ ...shape, shift: 0, noise: 1e-3 });
      const { scores } = await probeOn(alike.rows, labels).heldOut(folds);
      expect(Math.abs(balancedAccuracy(scores, labels) - 0.5)).toBeLessThan(0.1);
    });

    it("earns exactly half credit on identical twins and on constant rows", async () => {
      for (const same of [twins({ ...shape, shift: 0, noise: 0 }).rows, rows.map(() => rows[0])]) {
        const { scores } = await probeOn(same, labels).heldOut(folds);
        expect(Math.max(...scores.map(Math.abs))).toBeLessThan(1e-6);
      }
    });
  });

  it("is at chance on noise, and favours neither of two unequal labels", async () => {
    const { normal } = createRandom(3);
    const labels = times(300, (row) => Number(row % 5 === 0));
    const rows = labels.map(() => times(4, normal));
    const { ofRow } = assignFolds(labels, times(300, Number), 0);
    const { scores } = await probeOn(rows, labels).heldOut(ofRow);
    expect(Math.abs(balancedAccuracy(scores, labels) - 0.5)).toBeLessThan(0.1);
    expect(Math.abs(scores.filter((score) => score > 0).length / 300 - 0.5)).toBeLessThan(0.1);
  });

  const { rows, labels, groups } = twins({ pairs: 4, width: 3, shift: 1, noise: 1 });

  it("scores zero where the other folds lack a label", async () => {
    const { scores } = await probeOn(rows, labels).heldOut(labels);
    expect([...scores]).toEqual(labels.map(() => 0));
  });

  it("stops when aborted", async () => {
    const probe = probeOn(rows, labels, { signal: AbortSignal.abort() });
    await expect(probe.heldOut(groups)).rejects.toMatchObject({ name: "AbortError" });
  });

  it("refuses labels and folds that do not fit the rows", async () => {
    expect(() => probeOn(rows, [0, 1])).toThrow(InputError);
    expect(() => probeOn(rows, groups)).toThrow(/0 or 1 for labels\[4\]/);
    await expect(probeOn(rows, labels).heldOut([0])).rejects.toThrow(InputError);
  });
});

it("names the remedy when there are too many rows for gradient descent", async () => {
  const { rows, labels } = twins({ pairs: 3000, width: 50, shift: 1, noise: 1 });
  const probe = createProbe("gradient-descent", prepareFeatures(dense(rows)), twoLabels(labels));
  await expect(probe.fit()).rejects.toThrow(/Use the logistic probe/);
});

it("an abort reaches gradient descent in the middle of a fit", async () => {
  const { rows, labels } = twins({ pairs: 240, width: 400, shift: 1, noise: 1 });
  const features = prepareFeatures(dense(rows));
  const task = { signal: AbortSignal.timeout(200) };
  const fitting = createProbe("gradient-descent", features, twoLabels(labels), task).fit();
  await expect(fitting).rejects.toMatchObject({ name: expect.stringMatching(/Abort|Timeout/) });
});
