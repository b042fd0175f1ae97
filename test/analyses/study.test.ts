import { expect, test, vi } from "vitest";
import { InputError } from "../../src/errors.js";
import { replicate, study } from "../../src/index.js";
import { crossedPairs, datasetOf, fakeModel, isUrged, statuses } from "./fixtures.js";

const calls = vi.hoisted(() => []);
vi.mock("../../src/model/load.js", () => ({
  async openModel({ name }) {
    calls.push({ call: `load ${name}` });
    return fakeModel({ name, calls });
  },
}));

vi.mock("../../src/model/describe.js", () => ({
  async describeModel(name) {
    if (name === "typo") throw new InputError("No such model.");
    return { name, architecture: { layers: 3 }, tokenizer: fakeModel().tokenizer };
  },
}));

test("named models take turns, after the text's warning", async () => {
  const dataset = { ...crossedPairs({ cue: "uncle " }), warnings: ["From the file."] };
  const onWarning = (warning) => calls.push({ call: warning.slice(0, 14) });
  const result = await study(dataset, { models: ["a", "b"], onWarning });
  expect(calls.map(({ call }) => call)).toEqual([
    ...["From the file.", "The text gives", "load a", "run a", "dispose a"],
    ...["load b", "run b", "dispose b"],
  ]);
  expect(calls[3].prompts).toHaveLength(180);
  expect(calls[3].options.generate).toEqual({ tokens: 15, prompts: 120 });
  expect(result.warnings).toHaveLength(2);
  expect(result.comparison).toMatch(/^The models agree/);
});

test.each([study, replicate])(
  "a mistyped second model fails before the first runs",
  async (run) => {
    const first = fakeModel();
    await expect(run(crossedPairs(), { models: [first, "typo"] })).rejects.toThrow("No such model");
    expect(first.calls).toEqual([]);
  },
);

test("twins that lie apart, or share a group with other pairs, get the pair checks", async () => {
  const answer = (text) => (isUrged(text) ? [0.4, 0.2] : [0.4, 0.3]);
  const { rows, ...rest } = crossedPairs({ decoys: false });
  const apart = rows.toSorted((a, b) => b.label - a.label);
  const grouped = rows.map((row, i) => ({ ...row, pair: row.group, group: `g${i >> 2}` }));
  for (const changed of [apart, grouped]) {
    const options = { models: [fakeModel({ answer })], layers: [1], answers: ["Yes", "No"] };
    const [model] = (await study({ ...rest, rows: changed }, options)).models;
    expect(model.behaviour.gap).toBeCloseTo(Math.log(1.5), 5);
    expect(model.behaviour.flips.pairs).toBe(60);
    expect(statuses(model.layers[0])["Matched outputs"]).toBe("passed");
  }
});

test("the same weights under two names are flagged", async () => {
  const models = [fakeModel(), fakeModel({ name: "copy", identity: "fake" })];
  const result = await study(crossedPairs(), { models, layers: [1] });
  expect(result.models.map(({ sameAs }) => sameAs)).toEqual([null, "fake"]);
  expect(result.warnings).toEqual([expect.stringContaining("copy has the same weights as fake")]);
  expect(result.comparison).toContain("no second model");
});

test("the result is repeatable plain data, and its JSON has no probes", async () => {
  const run = () => study(crossedPairs(), { models: [fakeModel()], seed: 7 });
  const result = await run();
  expect(JSON.parse(JSON.stringify(result))).toEqual({ ...result, probes: undefined });
  expect(await run()).toEqual(result);
  expect(Object.keys(JSON.parse(JSON.stringify(result)))).not.toContain("probes");
  expect(result.probes[0].map(({ layer }) => layer)).toEqual([0, 1, 2]);
});

test("several positions come from one pass", async () => {
  const model = fakeModel();
  const options = { models: [model], layers: [0, 2], positions: ["last", "mean", "last"] as const };
  const [{ layers }] = (await study(crossedPairs({ cue: "uncle " }), options)).models;
  expect(layers.map(({ layer, position }) => `${position} ${layer}`)).toEqual([
    "last 0",
    "last 2",
    "mean 0",
    "mean 2",
  ]);
  expect(layers[1].depth).toBe(1);
  expect(model.calls).toHaveLength(1);
});

test("a telling prompt's last token has its held-out score", async () => {
  const { models, prompts } = await study(crossedPairs(), { models: [fakeModel()] });
  const [{ telling, scores }] = models;
  expect(telling.map(({ role }) => role)).toEqual(["positive", "negative"]);
  for (const { id, score, tokens } of telling) {
    const row = prompts.findIndex((prompt) => prompt.id === id);
    expect(tokens.map(({ text }) => text).join("")).toBe(prompts[row].text);
    expect(score).toBe(scores.prompts[row]);
    expect(tokens.at(-1).score).toBeCloseTo(score, 2);
  }
});

test.each(["rows", "groups"] as const)(
  "%s with unequal classes beat the baselines, and stay open without decoys",
  async (design) => {
    const groupOf = (row) => (design === "rows" ? row : Math.floor(row / 3));
    const labelOf = (row) => (groupOf(row) % 5 === 0 ? 1 : 0);
    const rows = Array.from({ length: 420 }, (_, row) => ({
      ...{ id: `r${row}`, text: `word ${row}`, label: labelOf(row), group: `g${groupOf(row)}` },
      columns: { author: `a${groupOf(row) % 3}` },
    }));
    const model = fakeModel({ signal: (text) => 4 * labelOf(Number(text.slice(5))) });
    const result = await study(datasetOf(design, rows), { models: [model], layers: [0, 1] });
    const [noise, layer] = result.models[0].layers;
    expect([noise.verdict, layer.verdict]).toEqual(["no-signal", "incomplete"]);
    expect(Math.abs(noise.accuracy - 0.5)).toBeLessThan(0.1);
    expect(statuses(layer)).toMatchObject({
      Decoys: "not-run",
      "Matched outputs": "not-applicable",
    });
    expect(model.calls[0].options.generate).toBeUndefined();
    expect(result.data).toMatchObject({ negatives: 336, positives: 84 });
    expect([result.plotted.length, layer.projection.x.length]).toEqual([400, 400]);
  },
);

test.each(["mean-diff", "ridge", "gradient-descent"] as const)("%s finds it too", async (probe) => {
  const dataset = crossedPairs({ count: 12, topics: 0, cue: "uncle " });
  const result = await study(dataset, { models: [fakeModel()], probe, layers: [1] });
  expect(result.models[0].layers[0].accuracy).toBeGreaterThan(0.95);
  expect(result.probes[0][0].kind).toBe(probe);
});

test("an abort stops it between layers, and frees a model that it loaded", async () => {
  const controller = new AbortController();
  const stages = [];
  const onProgress = ({ stage }) => {
    stages.push(stage);
    if (stage === "Probing c") controller.abort();
  };
  const running = study(crossedPairs(), { models: ["c"], signal: controller.signal, onProgress });
  await expect(running).rejects.toMatchObject({ name: "AbortError" });
  expect(stages.filter((stage) => stage === "Probing c")).toHaveLength(1);
  expect(calls.at(-1).call).toBe("dispose c");
});

test.each([
  [{ probe: "logistc" }, /Did you mean "logistic"/],
  [{ positions: [] }, /positions/],
  [{ models: [] }, /models/],
  [{ models: "gpt2" }, /models/],
  [{ seed: -1 }, /seed/],
])("refuses %j", async (options, message) => {
  const running = study(crossedPairs(), { models: [fakeModel()], ...options });
  await expect(running).rejects.toThrow(InputError);
  await expect(running).rejects.toThrow(message);
});

test("a text under both labels is a warning", async () => {
  const dataset = crossedPairs({ count: 12, cue: "uncle " });
  dataset.rows[3].text = dataset.rows[0].text;
  const { warnings } = await study(dataset, { models: [fakeModel()], layers: [1] });
  expect(warnings).toContain("Fix 1 text given under both labels, starting with p0/0 and p1/1.");
});
