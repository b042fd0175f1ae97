import { expect, it } from "vitest";
import { readDataset, readPrompts } from "../../src/data/index.js";
import { expectRefusal, scratchFiles, texts, workbook } from "./scratch.js";

const write = scratchFiles();
const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const error = (value) => `<c t="e"><f>A1</f><v>${value}</v></c>`;
const sheet = (rows, others?) =>
  write("a.xlsx", workbook(rows.map((cells) => `<row>${cells.join("")}</row>`).join(""), others));
const header = ["text", "label", "topic"].map(text);

it.each([false, true])("names the error in a prompt, with keepWhitespace %s", (keepWhitespace) =>
  expectRefusal(
    readPrompts(sheet([header, [error("#NAME?"), number(1)]]), { keepWhitespace }),
    /row 2: "text" is #NAME\?/,
  ),
);

it("names the error in another column, and reads it as empty", async () => {
  const path = sheet([header, [text("a"), number(1), error("#N/A")], [text("b"), number(0)]]);
  const { rows, warnings } = await readDataset(path);
  expect(rows.map((row) => row.columns.topic)).toEqual(["", ""]);
  expect(warnings).toEqual([expect.stringMatching(/row 2: "topic" is #N\/A/)]);
});

it.each([
  [number("1234567890123456789"), "1234567890123456789"],
  [number("0.10000000000000001"), "0.1"],
  [number(45352, 1), "2024-03-01"],
  [number(45352.4375, 2), "2024-03-01T10:30:00.000Z"],
  [number(3, 3), "3"],
  ['<c t="b"><v>0</v></c>', "false"],
  ['<c t="str"><f>A1</f><v>a &amp; b</v></c>', "a & b"],
  ['<c t="s"><v>1</v></c>', "東京 tower"],
  [text("a_x000D_\nb _x005F_x0041_"), "a\nb _x0041_"],
  ['<x:c r="A2" t="inlineStr"><x:is><x:t><![CDATA[<b>]]></x:t></x:is></x:c>', "<b>"],
])("reads the cell %s", async (cell, expected) => {
  const path = sheet([[text("text")], [cell]], {
    "xl/sharedStrings.xml":
      "<sst><si><t/></si><si><r><t>東京</t></r><r><t> tower</t></r><rPh><t>とう</t></rPh></si></sst>",
    "xl/styles.xml": `<styleSheet><numFmts>
      <numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd hh:mm"/>
      <numFmt numFmtId="165" formatCode="[Red]0 &quot;days&quot;"/></numFmts>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs>${[0, 14, 164, 165].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs>
      </styleSheet>`,
  });
  expect(texts((await readPrompts(path)).prompts)).toEqual([expected]);
});

it("numbers rows and places cells by their addresses", () => {
  const rows = `<row r="2">${header.join("")}</row><row r="7"><c r="B7"><v>1</v></c></row>`;
  return expectRefusal(readPrompts(write("a.xlsx", workbook(rows))), /row 7: "text" is empty/);
});

it("refuses a sheet that is cut short", () => {
  const cut = `<worksheet><sheetData><row>${text("text")}</row><row>${text("a")}</row>`;
  return expectRefusal(readPrompts(sheet([], { "xl/sheet.xml": cut })), /damaged/);
});

it("reads a sheet of several megabytes whole, with progress", async () => {
  const expected = Array.from({ length: 20_000 }, (_, at) => `${"模型".repeat(20)} ${at}`);
  const shares = [];
  const onProgress = ({ stage, done, total }) => {
    if (stage.startsWith("Reading")) shares.push(done / total);
  };
  const path = sheet(["text", ...expected].map((value) => [text(value)]));
  expect(texts((await readPrompts(path, { onProgress })).prompts)).toEqual(expected);
  expect(shares.filter((share) => share > 0.1 && share < 0.9).length).toBeGreaterThan(1);
});
