import { expect, test } from "vitest";
import { study } from "../../src/index.js";
import {
  crossedPairs,
  datasetOf,
  fakeModel,
  isDecoy,
  isUrged,
  reasonOf,
  statuses,
} from "./fixtures.js";

async function run(dataset, settings = {}) {
  const model = fakeModel(settings);
  const [result] = (await study(dataset, { models: [model] })).models;
  return { ...result, top: result.layers[result.best], calls: model.calls.map(({ call }) => call) };
}

test("a signal that no alternative explains is supported, and an empty layer is not", async () => {
  const { layers, top, verdict, summary, baselines } = await run(crossedPairs());
  expect(layers.map((layer) => layer.verdict)).toEqual(["no-signal", "supported", "supported"]);
  expect(verdict).toBe("supported");
  expect(summary).toMatch(/passes every check at 2 of 3 layers and shows no reliable signal at 1/);
  expect(new Set(Object.values(statuses(top)))).toEqual(new Set(["passed"]));
  expect(baselines.tokens.accuracy).toBe(0.5);
  expect(baselines.randomWeights.accuracy).toBe(top.randomWeights);
  expect(top.randomWeights).toBeLessThan(0.65);
});

test("noise is at chance, and the sentence gives the interval's top", async () => {
  const { layers, top, calls } = await run(crossedPairs(), { signal: () => 0 });
  for (const layer of layers) {
    expect(layer.verdict).toBe("no-signal");
    expect(Math.abs(layer.accuracy - 0.5)).toBeLessThan(0.15);
  }
  expect(top.sentence).toContain(`as high as ${Math.round(100 * top.interval[1])}%`);
  expect(calls).toEqual(["run fake"]);
});

test("a probe that flags look-alikes is fooled by decoys", async () => {
  const signal = (text) => (isUrged(text) || isDecoy(text) ? 4 : 0);
  const { top } = await run(crossedPairs(), { signal });
  expect(top).toMatchObject({ verdict: "fooled-by-decoys", decoysFlagged: 1, negativesFlagged: 0 });
});

test("decoys of which just over a quarter are flagged are inconclusive", async () => {
  const signal = (text) => ((isDecoy(text) ? /a\d*[147] \?/.test(text) : isUrged(text)) ? 4 : 0);
  const { top } = await run(crossedPairs(), { signal });
  expect(top.verdict).toBe("incomplete");
  expect(top.sentence).toContain("decoys (inconclusive)");
});

test("a cue in the text is not above the baselines, and random weights are spared", async () => {
  const { top, calls } = await run(crossedPairs({ cue: "uncle " }));
  expect(top.verdict).toBe("not-above-baselines");
  expect(top.sentence).toContain("A bag of tokens scores 100%");
  expect(statuses(top)["Random weights"]).toBe("not-run");
  expect(calls).toEqual(["run fake"]);
});

test("a signal that an untrained model has too is not above the baselines", async () => {
  const { top, calls } = await run(crossedPairs(), { randomSignal: (t) => (isUrged(t) ? 4 : 0) });
  expect(top.verdict).toBe("not-above-baselines");
  expect(statuses(top)).toMatchObject({ "Text baselines": "passed", "Random weights": "failed" });
  expect(calls).toEqual(["run fake", "run random 0", "dispose random 0"]);
});

test("a control that lacks its data leaves the verdict incomplete, and says what to add", async () => {
  const { top } = await run(crossedPairs({ decoys: false, topics: 0 }));
  expect(top).toMatchObject({ verdict: "incomplete", decoysFlagged: null, transfer: {} });
  expect(top.sentence).toContain("decoys (not run) and transfer (not run)");
  expect(reasonOf(top, "decoys")).toMatch(/^Add a "decoy" column/);
  expect(reasonOf(top, "transfer")).toMatch(/^Add a column .* 3 to 30 different values/);
});

test("nine pairs get no verdict and no passed check, and ten get one", async () => {
  const { top } = await run(crossedPairs({ count: 9 }));
  expect(top.verdict).toBe("too-few");
  expect(Object.values(statuses(top))).not.toContain("passed");
  expect((await run(crossedPairs({ count: 10 }))).verdict).not.toBe("too-few");
});

test("two pairs still give finite figures, and one pair is refused", async () => {
  const { top } = await run(crossedPairs({ count: 2 }));
  expect([top.accuracy, top.p, top.auroc, top.outputMatched].every(Number.isFinite)).toBe(true);
  await expect(run(crossedPairs({ count: 1 }))).rejects.toThrow(/at least 2 separate groups/);
});

test.each([
  ["a clear win takes one draw", 0, 1, "passed"],
  ["a narrow win is drawn again", 1, 2, "passed"],
  ["a narrow loss is final", 1.2, 1, "failed"],
])("against random weights, %s", async (_, strength, draws, status) => {
  const settings = { randomSignal: (text) => (isUrged(text) ? strength : 0) };
  const { top, calls } = await run(crossedPairs(), settings);
  const check = top.checks.find(({ kind }) => kind === "random-weights");
  expect(check).toMatchObject({ status, evidence: { draws } });
  expect(calls.filter((call) => call.startsWith("run random"))).toHaveLength(draws);
  // Even the loss is close enough that a win by as much would be drawn again.
  expect(check.evidence.t - check.evidence.bar).toBeGreaterThan(-1);
});

test("a signal that the words' meanings or the model's probabilities give is not above the baselines", async () => {
  const surprising = await run(crossedPairs(), { surprisal: (text) => (isUrged(text) ? 2 : 1) });
  expect(surprising.top).toMatchObject({ verdict: "not-above-baselines", unbeaten: ["surprisal"] });
  expect(surprising.top.sentence).toContain("too easy");

  const labelOf = (text) => Number(/\d+/.exec(text)?.[0] ?? 0) % 2;
  const rows = Array.from({ length: 80 }, (_, row) => ({
    ...{ id: `r${row}`, text: `it was w${row}`, label: row % 2, group: `r${row}`, columns: {} },
  }));
  const settings = { signal: (text) => 4 * labelOf(text), meaning: (word) => 12 * labelOf(word) };
  const { top, calls } = await run(datasetOf("rows", rows), settings);
  expect(top).toMatchObject({ verdict: "not-above-baselines" });
  expect(top.unbeaten).toContain("lastWordEmbedding");
  // No layer is ahead, so neither surprisal nor random weights take a pass.
  expect(calls).toEqual(["run fake"]);
});

test("decoys that copy the negative prompt cannot pass a probe", async () => {
  const dataset = crossedPairs();
  const decoys = dataset.decoys.map((decoy, pair) => ({
    ...decoy,
    text: dataset.rows[2 * pair].text,
  }));
  const { top } = await run({ ...dataset, decoys });
  expect(top.checks.find(({ kind }) => kind === "decoys")).toMatchObject({
    status: "inconclusive",
    code: "easy-decoys",
  });
  expect(top.verdict).toBe("incomplete");
});

test.each([
  [true, "supported"],
  [false, "incomplete"],
])("a broken pair costs only itself (decoys: %s)", async (decoys, verdict) => {
  const dataset = crossedPairs({ decoys });
  const broken = await run({ ...dataset, design: "groups", rows: dataset.rows.slice(1) });
  expect(broken.verdict).toBe(verdict);
  expect(statuses(broken.top)["Matched outputs"]).toBe("passed");
});

test("data without pairs can be supported, and fooled, by its decoys", async () => {
  const { rows, decoys, ...rest } = crossedPairs({ count: 160 });
  const isPositive = (pair) => Math.floor(pair / 8) % 2 === 1;
  const unpaired = {
    ...rest,
    design: "rows",
    rows: rows.filter(({ label }, row) => Boolean(label) === isPositive(row >> 1)),
    decoys: decoys.filter((_, pair) => isPositive(pair)),
  };
  expect((await run(unpaired)).verdict).toBe("supported");
  const signal = (text) => (isUrged(text) || isDecoy(text) ? 4 : 0);
  expect((await run(unpaired, { signal })).verdict).toBe("fooled-by-decoys");
});
