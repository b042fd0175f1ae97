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

it("warns when a stray quote may have joined rows", async () => {
  const { warnings } = await readDataset(write("a.tsv", 'text\tlabel\n"a\t1\nb"\t0\nc\t1'));
  expect(warnings).toEqual([expect.stringMatching(/row 2: a quoted cell/)]);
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
