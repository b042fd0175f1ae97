import { expect, test } from "vitest";
import { replicate } from "../../src/index.js";
import { crossedPairs, fakeModel } from "./fixtures.js";

test("it gives one figure a layer for every control, and ten seeds for both models", async () => {
  const models = [fakeModel(), fakeModel({ name: "second" })];
  const result = await replicate(crossedPairs(), { models, clusterColumn: "topic" });
  for (const key of [
    "halfSplit",
    "tenSeedMean",
    "outputMatched",
    "clusterTransfer",
    "secondModel",
  ]) {
    expect(result[key][0]).toBeLessThan(0.7);
    expect(result[key].slice(1)).toEqual([1, 1]);
  }
  expect(result.decoysFlagged.slice(1)).toEqual([0, 0]);
  for (const { layers } of result.models) {
    expect(Math.abs(layers[1].tenSeedsShuffled.mean - 0.5)).toBeLessThan(0.1);
  }
  expect(result.notRun).toEqual([]);
  expect(result.probes[1][2]).toMatchObject({ layer: 2, center: true, model: { name: "second" } });
  expect(JSON.parse(JSON.stringify(result))).toEqual({ ...result, probes: undefined });
  expect(models[1].calls[0].options.generate).toBeUndefined();
});

test("a control without its data is null, and says what to add", async () => {
  const dataset = crossedPairs({ count: 4, decoys: false });
  const result = await replicate(dataset, { models: [fakeModel()] });
  expect(result).toMatchObject({ decoysFlagged: null, clusterTransfer: null, secondModel: null });
  expect(result.notRun.map(({ reason }) => reason.slice(0, 14))).toEqual([
    'Add a "decoy" ',
    'Add a "cluster',
    "Name a second ",
  ]);
});

test("it refuses rows that are not pairs, and an unknown column", async () => {
  const options = { models: [fakeModel()] };
  const dataset = crossedPairs({ decoys: false });
  const rows = dataset.rows.map((row) => ({ ...row, group: row.id }));
  await expect(replicate({ ...dataset, rows }, options)).rejects.toThrow(/use study/);
  await expect(replicate(dataset, { ...options, clusterColumn: "topics" })).rejects.toThrow(
    /Did you mean "topic"/,
  );
});

test("beyond 50 clusters several are held out at once, and each still gets its figure", async () => {
  const dataset = crossedPairs({ count: 120, topics: 120, decoys: false });
  const options = { models: [fakeModel()], layers: [1], clusterColumn: "topic" };
  expect((await replicate(dataset, options)).clusters.accuracy).toEqual([Array(120).fill(1)]);
});
