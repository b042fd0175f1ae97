import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { readDataset, readPrompts } from "../../src/data/index.js";
import { InputError } from "../../src/errors.js";
import { scratchFiles, texts } from "./scratch.js";

const write = scratchFiles();
const settings = { seed: 7, numRuns: 150 };

const awkward = fc.constantFrom(...',;\t|"\n \\{}[]#', ", ", "text", "label", "positive", "sep=");
const prompt = fc
  .string({ unit: fc.oneof(awkward, fc.string({ unit: "grapheme", maxLength: 1 })) })
  .map((text) => text.trim())
  .filter((text) => text !== "");
const pairs = fc.array(fc.tuple(prompt, prompt), { minLength: 1, maxLength: 40 });

/** Quotes only the cells that need it, as Excel does. */
const delimited = (separator) => (rows) => {
  const needsQuotes = (value) => value.includes(separator) || /["\n]/.test(value);
  const cell = (value) => (needsQuotes(value) ? `"${value.replaceAll('"', '""')}"` : value);
  return [["neutral", "pressured"], ...rows].map((row) => row.map(cell).join(separator)).join("\n");
};
const objects = (rows) => rows.map(([neutral, pressured]) => ({ neutral, pressured }));
const formats = [
  ["commas.csv", delimited(",")],
  ["semicolons.csv", delimited(";")],
  ["tabs.tsv", delimited("\t")],
  ["tabs.txt", delimited("\t")],
  ["wrapped.json", (rows) => JSON.stringify({ pairs: objects(rows) }, null, 1)],
  ["lines.jsonl", (rows) => objects(rows).map(JSON.stringify).join("\n")],
];

it.each(formats)("reads back any pairs written to %s", (name, format) =>
  fc.assert(
    fc.property(
      pairs,
      fc.constantFrom("\n", "\r\n"),
      fc.constantFrom("utf8", "utf16le"),
      async (rows, newline, encoding) => {
        const bytes = Buffer.from(`\uFEFF${format(rows).replaceAll("\n", newline)}`, encoding);
        expect(texts((await readDataset(write(name, bytes))).rows)).toEqual(rows.flat());
      },
    ),
    settings,
  ),
);

it("gives every prompt its own id, whatever ids the file has", () =>
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom("", "a", "a#2", "a/decoy", "prompt_1", "__proto__"), {
        minLength: 1,
      }),
      async (ids) => {
        const rows = ids.map((id, index) => ({ id, text: "a", decoy: `d${index}` }));
        const { prompts } = await readPrompts(write("ids.json", rows));
        expect(new Set(prompts.map(({ id }) => id)).size).toBe(2 * ids.length);
      },
    ),
    settings,
  ));

async function expectRowsOrInputError(path) {
  const result = await readDataset(path).catch((error) => error);
  if (result instanceof Error) expect(result).toBeInstanceOf(InputError);
  else expect(new Set(result.rows.map((row) => row.label))).toEqual(new Set([0, 1]));
}

const sample = [
  ["a, b", 'say "c"'],
  ["d\ne", "é"],
];
it.each([
  ...formats.map(([name, format]) => [name, Buffer.from(format(sample))]),
  ["workbook.xlsx", readFileSync(new URL("../fixtures/data/workbook.xlsx", import.meta.url))],
])("reads a damaged %s or refuses it as input", (name, original) =>
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { maxLength: 4 }),
      fc.option(fc.nat(original.length), { nil: undefined, freq: 2 }),
      (edits, length) => {
        const bytes = Buffer.from(original);
        for (const [at, value] of edits) bytes[at] = value;
        return expectRowsOrInputError(write(name, bytes.subarray(0, length)));
      },
    ),
    settings,
  ),
);

it("reads any JSON or refuses it as input", () => {
  const key = fc.constantFrom("text", "label", "id", "group", "neutral", "pressured", "__proto__");
  const rows = fc.array(fc.dictionary(key, fc.oneof(fc.boolean(), fc.jsonValue({ maxDepth: 2 }))));
  return fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), rows), (value) =>
      expectRowsOrInputError(write("any.json", JSON.stringify(value))),
    ),
    settings,
  );
});
