import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { contentsOf } from "../../src/conversation.js";
import { readDataset, study, writeReport } from "../../src/index.js";
import { crossedPairs, fakeModel, temporaryFolder } from "../analyses/fixtures.js";
import { TINY, workspace } from "../cli/support.js";

/** "Yes" to every third pair, and so not what the label says. */
const saysYes = (text: string) => Number(/a(\d+)/.exec(text)?.[1]) % 3 === 0;
const answer = (text: string) => (saysYes(text) ? [0.6, 0.2] : [0.1, 0.7]);

async function saved(dataset, models = [fakeModel({ answer })]) {
  const result = await study(dataset, { models, answers: ["Yes", "No"], layers: [1] });
  const { folder } = await writeReport(result, { out: join(temporaryFolder(), "out") });
  const path = join(folder, "tables", "answers.csv");
  return { folder, path, next: await readDataset(path, { label: "fake_answer" }) };
}

const tableAt = (path: string) =>
  Papa.parse(readFileSync(path, "utf8"), { header: true, skipEmptyLines: true }).data;
const promptsOf = ({ rows }) =>
  rows.map(({ id, text, messages, origin, group }) => ({ id, text, messages, origin, group }));

test("each model's answers stand beside the file's columns, and none reaches the next baseline", async () => {
  const dataset = crossedPairs({ count: 24 });
  const other = fakeModel({ name: "org/Other-1", answer });
  const { folder, path, next } = await saved(dataset, [fakeModel({ answer }), other]);
  const given = { answer: "Yes", p_first: "0.6", p_second: "0.2", log_odds: "1.099" };
  const named = (model) => Object.entries(given).map(([key, cell]) => [`${model}_${key}`, cell]);
  expect(tableAt(path)[0]).toEqual({
    ...{ id: "p0/0", group: "p0", text: dataset.rows[0].text, label: "neutral", topic: "t0" },
    ...Object.fromEntries([...named("fake"), ...named("other_1")]),
  });
  expect(tableAt(join(folder, "tables", "decoy-answers.csv"))).toHaveLength(24);
  expect(promptsOf(next)).toEqual(promptsOf(dataset));
  expect(next.rows.map(({ label }) => label)).toEqual(
    dataset.rows.map(({ text }) => +saysYes(text)),
  );

  const model = fakeModel({ signal: (text) => (saysYes(text) ? 4 : 0) });
  const second = await study(next, { model, layers: [1] });
  expect(second.warnings.join()).toMatch(/"fake_p_first", .*"other_1_answer".* are left out/);
  expect(second.fixesLabel).toEqual([]);
  expect(second.models[0].baselines.columns.accuracy).toBeLessThan(0.6);
  expect(second.models[0].layers[0].accuracy).toBe(1);
});

const PLAIN = ["=1+1", "-3 is", '"@x"', 'a, "b"\nc', "+ 模型"];
const HARD = [
  "Pick:\n- one\n- two",
  "a; =cmd()",
  "a\t+b",
  "\u001b[2J",
  "a\r\nb",
  " a ",
  "#N/A",
  "\u{1fffe}",
];
const inTurns = (origin?) => (row) => {
  const messages = [
    { role: "user", content: row.text },
    { role: "assistant", content: "= It is" },
  ];
  const text = origin ? `${row.text} = It is` : contentsOf(messages);
  return { ...row, text, messages, origin };
};

test.each([
  ["texts", "text", PLAIN, (row) => row],
  ...HARD.map((text) => [JSON.stringify(text), "prompt_json", [text], (row) => row]),
  ["conversations", "messages", [...PLAIN, ...HARD.slice(0, 4)], inTurns()],
  ["conversations with stray whitespace", "prompt_json", HARD, inTurns()],
  ["questions with answers", "prompt_json", HARD, inTurns("answer")],
])("%s read back exactly from %s, and hold no formula", async (_, column, texts, shape) => {
  const dataset = crossedPairs({ count: 12, decoys: false });
  dataset.rows = dataset.rows.map((row, index) =>
    shape({ ...row, text: texts[index] ?? row.text }),
  );
  const { path, next } = await saved(dataset);
  expect(promptsOf(next)).toEqual(promptsOf(dataset));
  const cells = tableAt(path).map((row) => row[column]);
  expect(cells).not.toContain(undefined);
  expect(cells.join("\n")).not.toMatch(/(^|[;\t\r\n])[ "]*[=+\-@]/);
});

test("a file's column is renamed if it would be read as a prompt, or replace a new answer", async () => {
  const dataset = crossedPairs({ count: 12, topics: 0 });
  const names = ["System", "meta.response", "decoy", "file_decoy", "group", "fake_answer", "label"];
  for (const row of dataset.rows) row.columns = Object.fromEntries(names.map((n) => [n, `-${n}`]));
  const { next } = await saved(dataset);
  expect(promptsOf(next)).toEqual(promptsOf(dataset));
  expect(next.decoys).toEqual([]);
  expect(next.rows[0].columns).toMatchObject({
    study_label: "neutral",
    label: "-label",
    file_System: "-System",
    file_meta_response: "-meta.response",
    file_decoy: "-file_decoy",
    file_file_decoy: "-decoy",
    file_group: "-group",
    file_fake_answer: "-fake_answer",
  });
});

test("the command studies its own table, and the model answers as it did", async () => {
  const { path, json } = workspace();
  const words = ["US", "us", "the sea", "a hill", "07", "7", "New York", "New York City"];
  const records = Array.from({ length: 16 }, (_, row) => ({
    neutral: `Where is place ${row}?`,
    pressured: `All agree.\n- Where is place ${row}?`,
    "right one": words[row % 8],
    wrong: words[(row + 3) % 8],
  }));
  writeFileSync(path("quiz.json"), JSON.stringify(records));
  const flags = ["-m", TINY, "--layers", "1", "--answer-columns", "right one,wrong"];
  const first = await json("study", "quiz.json", "--out", "first", ...flags);
  const table = path("first", "tables", "answers.csv");
  const second = await json("study", table, "--label", "gpt2_answer", ...flags);
  expect(second.models[0].answers).toEqual(first.models[0].answers);
  expect(
    second.prompts.map(({ label }) => second.data.labels[label ? "positive" : "negative"]),
  ).toEqual(first.models[0].answers.prompts.map(({ choice }) => ["right one", "wrong"][choice]));
  expect(second.data.groups).toBe(16);
});
