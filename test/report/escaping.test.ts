import * as fc from "fast-check";
import { parseHTML } from "linkedom";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { csvLines } from "../../src/report/files/csv.js";
import { fileSlugs } from "../../src/report/files/slugs.js";
import { html } from "../../src/report/html/html.js";
import { printable, shorten } from "../../src/report/printable.js";

const toCsv = (rows) => [...csvLines(() => rows)].join("");

test("a terminal gets no controls or direction marks, and other text as it is", () => {
  expect(printable("a\u001b[2J\u009b\r\n\u202e\u2066b")).toBe(
    "a\\u001b[2J\\u009b\\r\\n\\u202e\\u2066b",
  );
  expect(printable("café 👩‍🔬 日本語 שלום")).toBe("café 👩‍🔬 日本語 שלום");
});

test("shortening never cuts a character in half", () => {
  expect(shorten("👍👍👍👍👍👍", 5)).toBe("👍👍...");
  expect(shorten("👍👍👍", 5)).toBe("👍👍👍");
});

test("any text survives a page, between tags and in an attribute", async () => {
  const pieces = fc.constantFrom("<b>", "</p>", '"', "'", "&lt;", "&", "<!--", " ", "x", "日");
  await fc.assert(
    fc.property(fc.string({ unit: pieces, minLength: 1 }), (text) => {
      const { document } = parseHTML(html`<p title="${text}">${text}</p>`.markup);
      expect(document.querySelector("p").textContent).toBe(text);
      expect(document.querySelector("p").getAttribute("title")).toBe(text);
    }),
  );
});

test("a table has no formulas, whichever delimiter it is opened with", () => {
  const texts = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a\n=1", "a;=1", 'a;"=1"'];
  const csv = toCsv(texts.map((text) => ({ "=name": text })));
  for (const delimiter of [",", ";", "\t"]) {
    const cells = Papa.parse<string[]>(csv, { delimiter }).data.flat();
    expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
  }
});

test("a table keeps numbers and ordinary text, and is marked as UTF-8", () => {
  const csv = toCsv([
    { score: -1.5, text: 'a, "b" - 日本' },
    { score: null, extra: 1 },
  ]);
  expect(csv).toBe('\ufeffscore,text,extra\r\n-1.5,"a, ""b"" - 日本",\r\n,,1\r\n');
});

test("file names stay inside the folder and apart from one another", () => {
  expect(fileSlugs(["EleutherAI/pythia-70m", "..\\..\\x"])).toEqual(["pythia-70m", "x"]);
  expect(fileSlugs(["gpt2", "GPT2", "模型"])).toEqual(["1-gpt2", "2-gpt2", "3"]);
});
