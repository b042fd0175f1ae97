import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import Papa from "papaparse";
import { afterAll, expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { loadProbe } from "../../src/index.js";
import { formatCheck, formatStudy, writeReport } from "../../src/report/index.js";
import { madeUp } from "./results.js";

const root = mkdtempSync(join(tmpdir(), "report-"));
afterAll(() => rmSync(root, { recursive: true }));

async function written(result, command?: string) {
  const { folder, page } = await writeReport(result, {
    out: mkdtempSync(join(root, "run")),
    command,
  });
  const read = (file: string) => readFileSync(join(folder, file), "utf8");
  const table = (name: string) =>
    Papa.parse(read(`tables/${name}.csv`), { header: true, skipEmptyLines: true }).data;
  const markup = readFileSync(page, "utf8");
  return { folder, read, table, markup, document: parseHTML(markup).document };
}

test("a study's folder holds its results, tables, figures and probes", async () => {
  const { study } = madeUp();
  const { folder, read, table } = await written(study, "residprobe study pairs.csv");
  expect(JSON.parse(read("results.json"))).toEqual(
    JSON.parse(JSON.stringify({ ...study, commandLine: "residprobe study pairs.csv" })),
  );
  expect(table("layers")).toHaveLength(24);
  expect(table("layers")[0]).toMatchObject({
    model: "gpt2",
    accuracy: "0.52",
    verdict: "not-above-baselines",
  });
  expect(table("scores")).toHaveLength(300);
  expect(readdirSync(join(folder, "figures"))).toHaveLength(11);
  expect(read("figures/accuracy-gpt2-last.svg")).not.toContain("var(--");
  const title = parseHTML(read("figures/accuracy-gpt2-last.svg")).document.querySelector(
    "svg > text",
  );
  expect(title.textContent).toBe("gpt2, last token");
  expect(readdirSync(join(folder, "probes"))).toHaveLength(26);
  const best = await loadProbe(join(folder, "probes", "gpt2-best.safetensors"));
  expect(best.layer).toBe(7);
});

test("a replication's folder holds its figures for both models", async () => {
  const { table, document } = await written(madeUp().replicate);
  expect(table("layers")[0]).toMatchObject({ tenSeedMean: "0.52", decoysFlagged: "0.52" });
  expect(table("layers")[12]).toMatchObject({ model: "pythia-160m", decoysFlagged: "" });
  expect(document.querySelector("h1").textContent).toContain("up to 87%");
});

test("the page opens with the verdict, and claims no more than was measured", async () => {
  const { study } = madeUp();
  study.models[1].verdict = "no-signal";
  const { document, markup } = await written(study);
  expect(document.querySelector("h1").textContent).toMatch(/^In 1 of 2 models, a probe tells/);
  expect(markup).not.toMatch(/understand|knows|undefined|NaN|someone/);
});

test("10,000 prompts make a small page that starts with the worst mistake", async () => {
  const { study } = madeUp({ rows: 10_000 });
  study.models[0].scores.prompts[9_999] = -50;
  const { markup, document, table } = await written(study);
  expect(markup.length).toBeLessThan(600_000);
  expect(document.querySelector("#mistakes tbody tr").textContent).toContain("pair_4999/1");
  expect(table("scores")).toHaveLength(30_000);
});

test("one layer of imported residuals, with no controls, still makes a page", async () => {
  const { study } = madeUp({ layers: 1 });
  const [model] = study.models;
  Object.assign(model, { info: null, telling: [], matched: null, behaviour: null });
  Object.assign(model.layers[0], { decoysFlagged: null, randomWeights: null });
  model.scores.decoys = [];
  const data = { ...study.data, design: "rows", decoys: 0 };
  const { document, markup } = await written({
    ...study,
    data,
    models: [model],
    decoys: [],
    transfer: [],
    probes: undefined,
  });
  const sections = [...document.querySelectorAll("section")].map((section) => section.id);
  expect(sections).toEqual([
    "accuracy",
    "checks",
    "scores",
    "residuals",
    "mistakes",
    "methods",
    "terms",
  ]);
  expect(markup).not.toMatch(/undefined|NaN/);
});

test("a replication's headline gives the best of all models, and says whose each figure is", async () => {
  const { replicate } = madeUp();
  const [first, second] = replicate.models;
  second.layers = structuredClone(second.layers);
  second.layers[3].tenSeeds.mean = 0.93;
  const headline = async (models) =>
    (await written({ ...replicate, models })).document.querySelector("h1").textContent;
  expect(await headline([first, second])).toMatch(
    /up to 93% of the time in pythia-160m, and flags .* of the look-alikes in gpt2\.$/,
  );
  expect(await headline([first])).toMatch(/up to 87% of the time, and flags .* look-alikes\.$/);
});

test.each(["study", "replicate"])("a copy of a %s makes the same report", async (command) => {
  const result = madeUp({ rows: 10, layers: 2 })[command];
  const digests = async (given) =>
    JSON.parse((await written(given)).read(".residprobe.json")).sha256;
  const original = await digests(result);
  expect(Object.keys(original)).toContain("probes/gpt2-layer-1-last.safetensors");
  expect(await digests({ ...result })).toEqual(original);
  expect(await digests(structuredClone(result))).toEqual(original);

  expect(JSON.parse(JSON.stringify({ ...result }))).not.toHaveProperty("probes");
  const rest = Object.entries(original).filter(([name]) => !name.startsWith("probes/"));
  expect(await digests(JSON.parse(JSON.stringify(result)))).toEqual(Object.fromEntries(rest));
});

test("a copy with fewer models or layers never saves a probe under another's name", async () => {
  const { study } = madeUp({ rows: 10, layers: 3 });
  const second = study.models[1];
  const { folder } = await written({ ...study, models: [second] });
  const best = await loadProbe(join(folder, "probes", "pythia-160m-best.safetensors"));
  expect(best.model.name).toBe("pythia-160m");
  const models = [{ ...second, layers: second.layers.slice(1) }];
  await expect(written({ ...study, models })).rejects.toThrow(InputError);
});

test("a path is hidden where it is a path, and stays where it is the user's own words", async () => {
  const path = join(homedir(), "pairs.csv");
  const { study } = madeUp({ rows: 10, layers: 2, mark: ` ${path}` });
  study.data.files[0].path = path;
  const { read, folder } = await written(study);
  const stored = JSON.parse(read("results.json"));
  expect(stored.data).toEqual({
    ...study.data,
    files: [{ ...study.data.files[0], path: "~/pairs.csv" }],
  });
  expect(stored.warnings).toEqual(["Two prompts are the same ~/pairs.csv."]);
  for (const key of ["prompts", "decoys", "transfer"]) expect(stored[key]).toEqual(study[key]);
  for (const key of ["matched", "telling", "behaviour"]) {
    expect(stored.models[0][key]).toEqual(study.models[0][key]);
  }
  const [probe] = readdirSync(join(folder, "probes"));
  expect((await loadProbe(join(folder, "probes", probe))).labels).toEqual(study.data.labels);
  expect(study.data.files[0].path).toBe(path);
});

test("a control, baseline, position and probe that have no words are shown by their keys", async () => {
  const { study, check } = madeUp({ rows: 10, layers: 2 });
  Object.assign(study.settings, { probe: "newProbe", positions: ["newPosition"] });
  for (const model of study.models) {
    const newBaseline = { accuracy: 0.77, interval: [0.7, 0.8], description: "something new" };
    Object.assign(model.baselines, { newBaseline, notRun: undefined });
    for (const layer of model.layers) {
      layer.position = "newPosition";
      layer.checks.push({ kind: "new", title: "New control", status: "passed", reason: "Fine." });
    }
  }
  const { document, markup, table } = await written(study);
  const text = (selector) => document.querySelector(selector).textContent;
  expect(text("#accuracy svg")).toContain("newBaseline");
  expect(text("#checks thead")).toContain("New control");
  expect(text("#methods blockquote")).toMatch(/\(newPosition\).* fitted newProbe/);
  expect(markup).not.toMatch(/undefined|NaN|notRun/);
  expect(table("baselines").map(({ baseline }) => baseline)).toContain("newBaseline");
  expect(formatStudy(study)).toContain("New control");
  expect(formatCheck({ ...check, baselines: study.models[0].baselines })).toMatch(
    /newBaseline +77%/,
  );
});
