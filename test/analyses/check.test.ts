import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { crossedPairs, fakeModel } from "./fixtures.js";

test("a cue is named, with the crossed design as the cure, and the model never runs", async () => {
  const model = fakeModel();
  const result = await check(crossedPairs({ cue: "uncle " }), { model });
  expect(result).toMatchObject({ rows: 120, groups: 60, duplicates: [] });
  expect(result.baselines.firstToken.accuracy).toBe(1);
  expect(result.baselines.lastToken.accuracy).toBe(0.5);
  expect(result.lengths).toMatchObject({ negative: { median: 7 }, positive: { median: 8 } });
  expect(result.giveaways).toContainEqual({ token: "uncle", negative: 0, positive: 1 });
  expect(result.summary).toMatch(/^The text gives the label away/);
  expect(result.advice.map((advice) => advice.split(" ")[0])).toEqual([
    "Cross",
    "Use",
    "Start",
    "Even",
  ]);
  expect(model.calls).toEqual([]);
});

test("crossed pairs give nothing away", async () => {
  const result = await check(crossedPairs(), { model: fakeModel() });
  const { repeats, ...others } = result.baselines;
  expect(Object.values(others).map(({ accuracy }) => accuracy)).toEqual(Array(6).fill(0.5));
  expect(repeats.auroc).toBeCloseTo(0.5, 1);
  expect(result).toMatchObject({ giveaways: [], advice: [] });
  expect(result.summary).toMatch(/^No text baseline is clearly above chance/);
});

test("a text under both labels comes first, and its pairs are merged", async () => {
  const dataset = crossedPairs({ decoys: false });
  dataset.rows[3].text = dataset.rows[0].text;
  const result = await check(dataset, { model: fakeModel() });
  expect(result.groups).toBe(59);
  expect(result.duplicates).toMatchObject([{ ids: ["p0/0", "p1/1"], conflicting: true }]);
  expect(result.advice).toEqual([
    expect.stringContaining("p0/0 and p1/1"),
    expect.stringContaining('"decoy" column'),
  ]);
});

test("twins that are split across folds point to a missing group column", async () => {
  const dataset = crossedPairs({ decoys: false });
  const rows = dataset.rows.map((row) => ({ ...row, group: row.id, columns: { item: row.group } }));
  const result = await check({ ...dataset, design: "rows", rows }, { model: fakeModel() });
  expect(result).toMatchObject({ guarded: true, related: { column: "item" } });
  expect(result.advice.join()).toContain('"item" the group column');
});
