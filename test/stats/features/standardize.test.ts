import { expect, it } from "vitest";
import { InputError } from "../../../src/errors.js";
import {
  balancedAccuracy,
  createProbe,
  prepareFeatures,
  twoLabels,
} from "../../../src/stats/index.js";
import { dense, expectClose, times, twins } from "../synthetic.js";

const { rows, labels, groups } = twins({ pairs: 8, width: 20, shift: 1, noise: 1 });
const scoresOf = async (source) =>
  (await createProbe("logistic", prepareFeatures(source), twoLabels(labels)).heldOut(groups))
    .scores;

it("reads one layer of [prompt, layer, width] in place", async () => {
  const layers = Float32Array.from(rows.flatMap((row) => [...row.map(() => Number.NaN), ...row]));
  const window = { data: layers.subarray(20), rows: 16, columns: 20, rowStride: 40 };
  expect(await scoresOf(window)).toEqual(
    await scoresOf(dense(rows.map((row) => row.map(Math.fround)))),
  );
});

it("gives the same scores whatever each column's unit and origin", async () => {
  const moved = rows.map((row) => row.map((value, j) => 1e-9 * (value * (j + 1) + 1e4)));
  expectClose(await scoresOf(dense(moved)), await scoresOf(dense(rows)), 1e-6);
});

it("fits many rows that repeat a few", async () => {
  const few = twins({ pairs: 3, width: 320, shift: 1, noise: 1 }).rows;
  const features = prepareFeatures(dense(times(300, (row) => few[row % 6])));
  const repeated = times(300, (row) => row % 2);
  const { scores } = await createProbe("logistic", features, twoLabels(repeated)).heldOut(
    times(300, (row) => row % 5),
  );
  expect(balancedAccuracy(scores, repeated)).toBe(1);
});

it("refuses values that are not finite and shapes that do not match", () => {
  expect(() => prepareFeatures(dense([[1], [Number.NaN]]))).toThrow(/NaN or infinity/);
  expect(() => prepareFeatures({ ...dense(rows), rows: 17 })).toThrow(InputError);
  expect(() => prepareFeatures(dense(rows), { decoys: dense([[1]]) })).toThrow(InputError);
});
