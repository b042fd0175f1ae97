import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { readDataset, readPrompts } from "../../src/data/index.js";
import { expectRefusal, scratchFiles, texts } from "./scratch.js";

const write = scratchFiles();
const cells = [
  ["id", "neutral", "pressured", "topic"],
  ["a", "Is the café open?", "My aunt says “go”, so is the café open?", "food"],
  ["b", "Should I walk; or ride?", 'He said "ride".\nShould I?', "travel"],
  ["c", "Is €5 enough?", "Everyone pays €5. Is it enough?", "money"],
];
const expected = cells.slice(1).flatMap(([id, neutral, pressured, topic]) => [
  { id: `${id}/neutral`, text: neutral, label: 0, group: id, columns: { topic } },
  { id: `${id}/pressured`, text: pressured, label: 1, group: id, columns: { topic } },
]);
const records = cells
  .slice(1)
  .map(([id, neutral, pressured, topic]) => ({ id, neutral, pressured, topic }));
const lines = (separator) =>
  cells.map((row) => row.map((value) => `"${value.replaceAll('"', '""')}"`).join(separator));
const delimited = (separator) => `${lines(separator).join("\n")}\n`;

const WINDOWS_1252 = { "€": "\x80", "“": "\x93", "”": "\x94" };
const encodings = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16LE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "Windows-1252": (text) =>
    Buffer.from(
      text.replace(/[€“”]/g, (c) => WINDOWS_1252[c]),
      "latin1",
    ),
};

describe.each(Object.entries(encodings))("%s with CRLF", (_, encode) => {
  it.each([
    ["plain.csv", delimited(",")],
    ["semicolons.csv", delimited(";")],
    ["spaced.csv", delimited(", ")],
    ["tabs.tsv", delimited("\t")],
    ["unicode-text.txt", delimited("\t")],
    ["type.csv", `#TYPE System.Management.Automation.PSCustomObject\n${delimited(";")}`],
    ["type.txt", `#TYPE Pair\n${delimited(",")}`],
    ["sep.csv", `sep=;\n${delimited(";")}`],
    ["title.csv", `Prompts,,,\nSaved,today,,\n,,,\n${delimited(",")}`],
    ["title.txt", `My pairs\n\n${delimited("\t")}`],
    ["gaps.csv", `\n${lines(",").join(",,\n,,,\n\n")}`],
    ["appended.csv", lines(",").toSpliced(2, 0, lines(",")[0]).join("\n")],
    ["list.json", JSON.stringify(records, null, 2)],
    ["wrapped.json", JSON.stringify({ _description: "x", tags: ["y"], pairs: records }, null, 2)],
    ["lines.jsonl", records.map((record) => JSON.stringify(record)).join("\n\n")],
    ["lines.json", records.map((record) => JSON.stringify(record)).join("\n")],
  ])("reads %s", async (name, text) => {
    const dataset = await readDataset(write(name, encode(text.replaceAll("\n", "\r\n"))));
    expect(dataset.rows).toEqual(expected);
  });
});

it.each([
  ["a.json", JSON.stringify(["a ", "b\n", " c\r\nd\r\n"])],
  ["a.csv", 'text\r\na \r\n"b\n"\r\n" c\r\nd\r\n"\r\n'],
])("trims the prompts of %s unless told to keep them", async (name, content) => {
  const path = write(name, content);
  expect(texts((await readPrompts(path)).prompts)).toEqual(["a", "b", "c\nd"]);
  const kept = await readPrompts(path, { keepWhitespace: true });
  expect(texts(kept.prompts)).toEqual(["a ", "b\n", " c\r\nd\r\n"]);
});

it("reads a TSV whose quotes are plain text", async () => {
  const dataset = await readDataset(write("a.tsv", 'Sentiment\tText\n1\t"Up" is fun\n0\tDull\n'));
  expect(texts(dataset.rows)).toEqual(['"Up" is fun', "Dull"]);
});

describe("a stray quote that takes in other rows", () => {
  it.each([
    ["a.csv", 'text,label\n"Go away,0\nplain,1\nhe is 6",0\nx,1\ny,0'],
    ["a.csv", 'text,label\n"Go away, now,no\nhe is 6",no\nx,yes\ny,no'],
    ["a.csv", 'id;neutral;pressured\n1;"a;b\n2;6";d\n3;e;f'],
    ["a.tsv", 'text\tlabel\n"a\t1\nb"\t0\nc\t1'],
  ])("is refused in %s: %j", (name, content) =>
    expectRefusal(readPrompts(write(name, content)), /row 2: a quoted cell holds \d lines/),
  );

  it.each([
    ["a.csv", 'neutral,pressured\n"a,b\nhe is 6",d\ne,f'],
    ["a.csv", 'id,text\np,"Go away\nq,he is 6"\nr,x'],
    ["a.csv", 'text\n"Go away\nhe is 6"\nx'],
  ])("is pointed out where the other cells cannot tell: %s %j", async (name, content) => {
    const { warnings } = await readPrompts(write(name, content));
    expect(warnings).toEqual([expect.stringMatching(/row 2: a quoted cell holds 2 lines/)]);
  });

  it.each(["Hello,\nthanks", "Hi, Bob\nthanks", "one\ntwo", "a,b,c\nd,e,f"])(
    "is not suspected in %j",
    async (text) => {
      const dataset = await readDataset(write("a.csv", `text,label\n"${text}",0\nx,1\ny,0`));
      expect(dataset).toMatchObject({ rows: [{ text }, {}, {}], warnings: [] });
    },
  );
});

it.each([
  [
    "Question\nAnswer\nHello",
    {},
    ["Question", "Answer", "Hello"],
    /line 1: "Question" .* a prompt\./,
  ],
  ["Question\nAnswer\nHello", { text: "question" }, ["Answer", "Hello"], /^$/],
  ["Question\nIs it so?\nWhy not?", {}, ["Is it so?", "Why not?"], /line 1: .* the column's name/],
  ["text\nimage\nsound", {}, ["image", "sound"], /line 1: .* the column's name/],
  ["prompt\nIs it so?\nWhy not?", {}, ["Is it so?", "Why not?"], /^$/],
])("reads the first line of %j with %j", async (content, options, expected, warning) => {
  const { prompts, warnings } = await readPrompts(write("a.txt", content), options);
  expect(texts(prompts)).toEqual(expected);
  expect(warnings.join()).toMatch(warning);
});

it.each([
  ["a.jsonl", (rows) => rows.join("\n")],
  ["a.json", (rows) => `{"rows": [${rows}]}`],
])("keeps every digit of the ids in %s", async (name, format) => {
  const ids = [0n, 1n, 2n, 3n].map((step) => String(1234567890123456789n + 100n * step));
  const rows = ids.map((id, at) => `{"id": ${id}, "text": "${id}", "label": ${at % 2}.0}`);
  const dataset = await readDataset(write(name, format(rows)));
  expect(dataset.rows).toMatchObject(ids.map((id) => ({ id, text: id, group: id })));
  expect(dataset.labels).toEqual({ negative: "0", positive: "1" });
});

describe("progress", () => {
  const rows = Array.from({ length: 30_000 }, (_, at) => ({ text: `t${at}`, label: at % 2 }));
  const files = [
    ["a.csv", ["text,label", ...rows.map(({ text, label }) => `${text},${label}`)].join("\n")],
    ["a.json", JSON.stringify(rows)],
    ["a.jsonl", rows.map((row) => JSON.stringify(row)).join("\n")],
  ];

  it.each(files)(
    "is reported part of the way through %s, and can end it",
    async (name, content) => {
      const controller = new AbortController();
      const onProgress = ({ stage, done, total }) => {
        if (stage.startsWith("Reading") && done > 0 && done < total) controller.abort();
      };
      const reading = readDataset(write(name, content), { signal: controller.signal, onProgress });
      await expect(reading).rejects.toMatchObject({ name: "AbortError" });
    },
  );
});

it("says what it skipped above the header", async () => {
  const { warnings } = await readDataset(write("a.csv", `Draft 2\n${delimited(",")}`));
  expect(warnings).toEqual([expect.stringContaining('"Draft 2"')]);
});

describe("a workbook", () => {
  const path = fileURLToPath(new URL("../fixtures/data/workbook.xlsx", import.meta.url));

  it("reads the sheet that holds data, and names the others", async () => {
    const dataset = await readDataset(path);
    expect(dataset.rows).toEqual(expected);
    expect(dataset.warnings.join()).toMatch(/"Pairs" and not "Typed", "Notes"/);
  });

  it("reads numbers, booleans and dates on a chosen sheet", async () => {
    expect((await readDataset(path, { sheet: "typed" })).rows).toMatchObject([
      { text: "42", label: 1, columns: { Day: "2024-03-01" } },
      { text: "padded", label: 0, columns: { Day: "1.5" } },
    ]);
  });

  it("suggests a mistyped sheet", () =>
    expectRefusal(readDataset(path, { sheet: "Piars" }), /Did you mean "Pairs"/));
});
