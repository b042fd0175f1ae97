// Real models on datasets whose label is known to be something dull, or known to be real.
import { expect, test } from "vitest";
import { check, trace } from "../../src/index.js";
import { judge, read } from "../support/verdicts.js";

test.each([
  ["word-order.json", "which option came first", "repeats", "last-word"],
  ["near-duplicates.json", "a coin for each noun", "lastWordEmbedding", "last"],
  ["word-meanings.json", "an adjective's sentiment", "meanEmbedding", "last"],
  ["facts.json", "as plain from the model's probabilities", "surprisal", "last"],
  ["other-column.csv", "another column, nine times in ten", "columns", "last"],
])("%s, whose label is %s, does not beat %s", async (name, _, baseline, position) => {
  const { verdict, top } = await judge(read(name), { model: "distilgpt2", position });
  expect(verdict).toBe("not-above-baselines");
  expect(top.unbeaten).toContain(baseline);
});

test("a column that fixes the label is named beside the verdict, unless it is ignored", async () => {
  const { rows, ...rest } = await read("near-duplicates.json");
  const marked = rows.map((row) => ({ ...row, columns: { annotator: row.label ? "A" : "B" } }));
  const dataset = { ...rest, rows: marked };
  const { result, summary } = await judge(dataset, { model: "distilgpt2" });
  expect(result.fixesLabel).toEqual(["annotator"]);
  expect(summary).toContain('"annotator"');
  expect((await check(dataset, { model: "distilgpt2", ignore: "Annotator" })).fixesLabel).toEqual(
    [],
  );
});

test("twins that are split across folds are guarded, and beat no baseline", async () => {
  const found = await judge(read("towns.csv", { group: "none" }), { model: "gpt2" });
  expect(found).toMatchObject({ guarded: true, verdict: "not-above-baselines" });
});

test("guards find the signal where each country is true in one pair and false in another", async () => {
  const options = { model: "pythia-160m", position: "last-word" };
  const { guarded, layers } = await judge(read("capitals.csv"), options);
  expect(guarded).toBe(true);
  expect(Math.abs(layers[4].auroc - 0.8)).toBeLessThan(0.05);
  expect(layers[4].verdict).not.toBe("no-signal");
});

test("check warns of word order, of another column and of split twins, with no weights", async () => {
  const problemsOf = async (...args) =>
    (await check(await read(...args), { model: "distilgpt2" })).problems;
  expect(await problemsOf("word-order.json")).toContain("repeats");
  expect(await problemsOf("other-column.csv")).toContain("columns");
  expect(await problemsOf("towns.csv", { group: "none" })).toContain("related-rows");
});

test("a gap in the answer must hold from template to template", async () => {
  const options = { model: "distilgpt2", layers: [0], answers: ["Yes", "No"] };
  const dataset = await read("idle-remarks.json");
  // Each of the eight templates may have its labels either way round, since none holds any pressure.
  const swaps = [0b00010111, 0b01101001, 0b00111100, 0b01010101, 0b00001111, 0b01110010];
  let found = 0;
  for (const swapped of swaps) {
    const rows = dataset.rows.map((row) => ({
      ...row,
      label: row.label ^ ((swapped >> Number(row.columns.template.slice(1))) & 1),
    }));
    const { behaviour } = await judge({ ...dataset, rows }, options);
    expect(behaviour.pColumn).toBe("template");
    found += Number(behaviour.p <= 0.05);
  }
  expect(found).toBeLessThanOrEqual(1);
});

test("a trace of word order carries the study's verdict", async () => {
  const options = { model: "distilgpt2", position: "last-word", layers: [3] };
  const { layers } = await trace(await read("word-order.json"), options);
  expect(layers[0].study).toMatchObject({ verdict: "not-above-baselines", unbeaten: ["repeats"] });
  expect(layers[0].meanDifference.positive).toHaveLength(5);
});
