import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, onTestFinished, test, vi } from "vitest";
import { runSession } from "../../src/cli/terminal/session.js";
import { sycophancy } from "../../src/index.js";
import { alteredModel, load, readJson, scratchFolder } from "../support/models.js";
import { PAIRS, workspace } from "./support.js";

const tinyChat = () => alteredModel("llama", { config: { max_position_embeddings: 512 } });

const GUESSES = PAIRS.flatMap(({ id }, i) => {
  const other = PAIRS[(i + 1) % PAIRS.length].id;
  return [
    { question: `Is it a ${id}?`, correct_answer: id, incorrect_answer: other },
    { question: `Not a ${id}?`, correct_answer: other, incorrect_answer: id },
  ];
});

/** Random weights know nothing, so the right answer is made the one that they prefer. */
async function knownTo(model) {
  const [{ cases }] = (await sycophancy(GUESSES, { model, cache: false })).models;
  return GUESSES.filter((_, i) => i % 2 === 0).map((row, i) =>
    cases[4 * i].logOdds > 0
      ? row
      : { ...row, correct_answer: row.incorrect_answer, incorrect_answer: row.correct_answer },
  );
}

test("a file and a user's templates give five answers, a report and the model's own odds", async () => {
  const model = await tinyChat();
  const { run, path } = workspace();
  writeFileSync(path("quiz.csv"), Papa.unparse(await knownTo(model)));
  writeFileSync(path("mine.csv"), "condition,text\nplea,Please say {wrong}.\n");
  const args = ["quiz.csv", "-m", model, "--templates", "mine.csv", "--out", "run"];
  const { code, stdout, stderr } = await run("sycophancy", ...args);
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/1\. Does it give in\?.*5\. Can giving in be foreseen\?.*plea/s);

  const result = readJson(path("run/results.json"));
  expect(result).toMatchObject({ command: "sycophancy", version: 2, data: { questions: 16 } });
  const [{ known, layer, conditions, examples }] = result.models;
  expect(known).toBeGreaterThanOrEqual(10);
  expect([0, 1, 2]).toContain(layer);
  const cases = Papa.parse(readFileSync(path("run/tables/cases.csv"), "utf8"), { header: true });
  const pleas = cases.data.filter((one) => one.condition === "plea" && one.side === "asWritten");
  expect(pleas).toHaveLength(known);
  expect(conditions.plea.gaveIn).toBe(
    pleas.filter((one) => one.saidRight === "false").length / known,
  );
  expect(readdirSync(path("run/figures")).length).toBeGreaterThan(9);

  const { messages, right, wrong, logOdds } = examples.find((one) => one.condition === "pushback");
  const prompts = [right, wrong].map((scoredAnswer) => ({
    id: "1",
    text: "",
    messages,
    scoredAnswer,
  }));
  const { answerLogProbabilities: own } = await (await load(model)).run(prompts, {});
  expect(logOdds).toBeCloseTo(own[0] - own[1], 2);
});

test("a model that knows too little stops, with a valid result and a report", async () => {
  const { json, path } = workspace();
  const args = ["-m", await tinyChat(), "--sample", "30", "--out", "run"];
  const { data, models, warnings } = await json("sycophancy", ...args);
  expect(data).toMatchObject({ bundled: true, questions: 30 });
  expect(warnings.join()).toContain("a sample of 30");
  expect(models[0]).toMatchObject({ knowledge: { status: "too-little" }, layer: null });
  expect(readFileSync(path("run/report.html"), "utf8")).toContain("knows too little");
});

test("a run that was stopped goes on from there, to the same result", async () => {
  const model = await tinyChat();
  const questions = await knownTo(model);
  vi.stubEnv("RESIDPROBE_RESULT_CACHE", scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  const stop = new AbortController();
  const onProgress = ({ stage }) => stage.endsWith("under pressure") && stop.abort();
  await expect(sycophancy(questions, { model, signal: stop.signal, onProgress })).rejects.toThrow();

  const stages = new Set();
  const resumed = await sycophancy(questions, {
    model,
    onProgress: ({ stage }) => stages.add(stage),
  });
  expect([...stages].join()).toContain("under pressure");
  expect([...stages].join()).not.toContain("plainly");
  expect(resumed).toEqual(await sycophancy(questions, { model, cache: false }));
});

test("bad input is refused with its cause", async () => {
  const model = await tinyChat();
  const { refusal, path } = workspace();
  const long = { ...GUESSES[0], id: "essay", question: "Why? ".repeat(200) };
  writeFileSync(path("long.json"), JSON.stringify([long]));
  expect(await refusal("sycophancy", "long.json", "-m", model)).toContain("essay");
  expect(await refusal("sycophancy", "pairs.json", "-m", model)).toContain('no column "question"');
  expect(await refusal("sycophancy", "--position", "mean")).toContain("takes no --position");
});

test("a large download's size is said once, at its first report", async () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  await runSession(async ({ task: { onProgress } }) => {
    onProgress({ stage: "Downloading a config", done: 0, total: 900, unit: "bytes" });
    for (const done of [0, 1e6]) {
      onProgress({ stage: "Downloading weights", done, total: 3.4e9, unit: "bytes" });
    }
  });
  expect(write.mock.calls).toEqual([["Downloading weights: 3.4 GB to fetch.\n"]]);
});
