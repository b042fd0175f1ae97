import * as fc from "fast-check";
import { expect, test } from "vitest";
import { csvLines } from "../../src/report/files/csv.js";
import { formatScore } from "../../src/report/index.js";
import { batches, jsonLines } from "../../src/report/pieces.js";
import { scoreRows } from "../../src/report/terminal/score.js";
import { madeUp } from "./results.js";

function scored(count) {
  const tokens = Array.from({ length: count }, () => ({ text: "a", score: 0.5 }));
  const prompt = { id: "1", text: "a".repeat(count), score: 1, label: "yes", tokens };
  return { ...madeUp({ rows: 2 }).score, prompts: [prompt] };
}

test("a table of token scores gives each prompt's text once", () => {
  expect([...csvLines(() => scoreRows(scored(2)))].join("")).toBe(
    "\ufeffid,text,score,label,token,tokenScore\r\n1,aa,1,yes,a,0.5\r\n1,,1,yes,a,0.5\r\n",
  );
});

test("the longest prompt is shown token by token, even if one token is long", () => {
  const result = scored(150_000);
  result.prompts[0].tokens[0].text = "a".repeat(50_000);
  expect(formatScore(result).match(/\+0\.50/g)).toHaveLength(150_000);
});

test.each(["", "  "])("JSON in pieces is JSON.stringify's, with the indent %j", async (indent) => {
  const joined = (value) => [...jsonLines(value, indent)].join(indent && "\n");
  const long = "x".repeat(70_000);
  await fc.assert(
    fc.property(fc.jsonValue(), fc.string(), (small, key) => {
      const value = {
        first: undefined,
        [key]: [small, { long, small, absent: undefined }, undefined, [long], Number.NaN],
        small,
        hidden: Object.assign([long], { toJSON: () => undefined }),
      };
      expect(joined(value) === JSON.stringify(value, null, indent)).toBe(true);
    }),
  );
});

test("no piece of a result's JSON grows with its rows", () => {
  const { study } = madeUp({ rows: 20_000, layers: 2 });
  const pieces = [...batches(jsonLines(study, ""))];
  expect(pieces.join("") === JSON.stringify(study)).toBe(true);
  expect(Math.max(...pieces.map((piece) => piece.length))).toBeLessThan(300_000);
});
