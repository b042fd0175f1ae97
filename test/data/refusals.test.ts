import { truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { readDataset, readPrompts, toDataset } from "../../src/data/index.js";
import { LIMITS } from "../../src/data/table.js";
import { expectRefusal, scratchFiles, workbook } from "./scratch.js";

const write = scratchFiles();

it.each([
  ["a.csv", " \n", /a\.csv is empty/],
  ["a.csv", "text,label\n", /holds no rows/],
  ["a.csv", "text,label\na,1\n\n,0", /a\.csv, row 4: "text" is empty/],
  ["a.csv", "text,label\na,1\nb", /row 3: "label" is empty/],
  ["a.csv", "text,label\na, b,1\nc,0", /row 2: it has 3 cells/],
  ["a.csv", 'text,label\na,1\n"b,0\nc,1', /row 3: a cell opens with a double quote/],
  ["a.csv", "text,label\na,1\nb,1", /two labels, but "label" has 1/],
  ["a.csv", "text,label\na,1\nb,0\nc,O\nd,1\ne,0", /third is .*row 4/],
  ["a.csv", "text,text\na,b", /two columns named "text"/],
  ["a.csv", "text,lable\na,1", /no label column\. Did you mean "lable"/],
  ["a.csv", "neutral,presured\na,b", /Did you mean "presured"/],
  ["a.csv", "body,mood\nfine,positive\nbad,negative", /Its columns are "body", "mood"/],
  ["a.csv", "neutral,pressured\na,#NAME?", /row 2: .*formula/],
  ["a.csv", "id,neutral,pressured\n1,a,b\n1,c,d", /row 3: the id "1" is also in row 2/],
  ["a.csv", "text,label,negative,positive\na,1,0,1", /pairs or labelled prompts/],
  ["a.csv", "text,label,group\na,1,x\nb,0,\nc,1,y", /row 3: "group" is empty/],
  ["a.csv", "text,label\na,1\nb,#N/A", /row 3: "label" is #N\/A, a spreadsheet's error/],
  ["a.csv", "text,label,id\na,1,#REF!\nb,0,2", /row 2: "id" is #REF!/],
  ["a.csv", "text,label,group\na,1,x\nb,0,#NUM!\nc,1,y", /row 3: "group" is #NUM!/],
  ["a.json", '[{"text": "a"},\n]', /line 2: not valid JSON \(value expected at "]"\)/],
  ["a.json", '[{"text": "a"}', /line 1: not valid JSON \(close bracket expected at the end/],
  ["a.txt", "a\nb", /--negatives/],
  ["a.json", '[\n{"text": "a"}\n{"text": "b"}]', /line 3: not valid JSON/],
  ["a.jsonl", '{"text": "a"}\n\n{"text": }', /line 3: not valid JSON/],
  ["a.json", '[{"text": "a"}, null]', /item 2: expected a text or an object/],
  ["a.json", '[{"neutral": ["a", "b"], "pressured": "c"}]', /"neutral" is a list/],
  ["a.json", '[{"neutral": "\\ud83d", "pressured": "c"}]', /lone surrogate/],
  ["a.json", '[{"text": "a", "label": 0, "text": "b"}]', /line 1: .*"text" twice/],
  ["a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', /several lists/],
  ["a.xls", "\xD0\xCF\x11\xE0\0\0", /is not text/],
  ["a.csv", "text,label\na\0,1", /line 2 holds a NUL byte/],
  ["a.xlsx", "PK\x03\x04 cut short", /damaged/],
  ["a.yaml", "- text: a", /not in a format/],
])("refuses %s: %j", (name, content, message) =>
  expectRefusal(readDataset(write(name, content)), message),
);

it.each([
  [{ text: "statment" }, /for --text\. Did you mean "statement"/],
  [{ positiveLabel: "ture" }, /Did you mean "true"/],
  [{ text: "statement", positive: "label" }, /Give one kind/],
  [{ positive: "true" }, /--positive-label/],
  [{ encoding: "klingon" }, /a code page .* for --encoding/],
  [{ sheet: "one" }, /--sheet/],
])("refuses the options %j", (options, message) =>
  expectRefusal(readDataset(write("a.csv", "statement,label\na,true\nb,false"), options), message),
);

describe.each([readDataset, readPrompts])("the arguments of %o", (read) => {
  it.each([
    ["a.csv", { positivelabel: "a" }, /no option "positivelabel"\. Did you mean "positiveLabel"/],
    ["a.csv", { keepWhitespace: "false" }, /true or false for keepWhitespace/],
    ["a.csv", { text: 1 }, /a column's name for text/],
    ["a.csv", { with: ["b.csv", 2] }, /a list of paths for with/],
    ["a.csv", { signal: true }, /an AbortSignal for signal/],
    ["a.csv", "text", /an object for the options/],
    ["a.csv", null, /an object for the options/],
    [[], {}, /at least one for the data/],
    [undefined, {}, /a path.* for the data/],
  ])("refuses %j, %j", (path, options, message) => expectRefusal(read(path, options), message));
});

it("refuses wrong arguments for rows in memory", () => {
  const rows = [{ neutral: "a", pressured: "b" }];
  expect(() => toDataset(rows, { sheet: "one" })).toThrow(/no option "sheet"/);
  expect(() => toDataset(rows[0])).toThrow(/an array with at least one row for records/);
});

it("refuses a missing file, a folder and an impossible name", async () => {
  await expectRefusal(readDataset("absent.csv"), /no such file/);
  await expectRefusal(readDataset(tmpdir()), /folder/);
  await expectRefusal(readDataset("a\0.csv"), /not a file name/);
});

describe("limits", () => {
  it.each([
    ["rows", "a.csv", () => `text\n${"a\n".repeat(LIMITS.rows + 1)}`],
    ["rows", "a.txt", () => "a\n".repeat(LIMITS.rows + 1)],
    ["rows", "a.json", () => `[${"{},".repeat(LIMITS.rows)}{}]`],
    ["lines", "a.csv", () => `text${"\r\n".repeat(LIMITS.lines + 1)}`],
    ["columns", "a.csv", () => `text,label${",c".repeat(LIMITS.columns)}\na,1`],
    ["columns", "a.json", () => Array.from({ length: 1001 }, (_, key) => ({ [key]: 1 }))],
    ["levels of nesting", "a.json", () => "[".repeat(100_000)],
    ["characters", "a.json", () => [{ neutral: "a".repeat(200_001), pressured: "b" }]],
    ["cells", "a.xlsx", () => workbook('<row><c r="ZZ1"><v>1</v></c></row>'.repeat(15_000))],
    ["cells", "a.csv", () => `text,label\n${",".repeat(2 * LIMITS.cells)}`],
  ])("refuses too many %s in %s", (unit, name, content) =>
    expectRefusal(readDataset(write(name, content())), `${unit}, which is the limit`),
  );

  it("does not count the commas of quoted texts as cells", async () => {
    const row = `"${",".repeat(LIMITS.characters)}",1\n`;
    const { prompts } = await readPrompts(write("a.csv", `text,label\n${row.repeat(51)}`));
    expect(prompts).toHaveLength(51);
  });

  it("refuses a large file by its size", async () => {
    const path = write("large.csv", "");
    truncateSync(path, LIMITS.bytes + 1);
    await expectRefusal(readDataset(path), /128,000,000 bytes/);
  });

  it("refuses a workbook by its unpacked size", async () => {
    const archive = Buffer.from(zipSync({ "a.xml": [new Uint8Array(300_000), { level: 0 }] }));
    const uncompressedSize = archive.indexOf("PK\x01\x02") + 24;
    archive.writeUInt32LE(LIMITS["unpacked bytes"] + 1, uncompressedSize);
    await expectRefusal(readDataset(write("a.xlsx", archive)), /unpacked bytes/);
  });
});
