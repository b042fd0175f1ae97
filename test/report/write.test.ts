import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import Papa from "papaparse";
import { afterAll, expect, test } from "vitest";
import { writeReport } from "../../src/report/index.js";
import { loadProbe } from "../../src/study/index.js";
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
  expect(document.querySelector("#prompts tbody tr").textContent).toContain("pair_4999/1");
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
  });
  const sections = [...document.querySelectorAll("section")].map((section) => section.id);
  expect(sections).toEqual(["accuracy", "checks", "scores", "residuals", "prompts", "methods"]);
  expect(markup).not.toMatch(/undefined|NaN/);
});
