import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareWords, findTwins } from "../../src/report/twins.js";

const text = (id, role, group, pair?) => ({ id, role, group, pair, text: "", scores: [] });
const idsOf = (texts) => findTwins(texts).map((twins) => Object.values(twins).map(({ id }) => id));

test("twins are those that share a pair, whatever their group", () => {
  const texts = [
    text("a", "negative", "g", "1"),
    text("b", "negative", "g", "2"),
    text("c", "positive", "g", "2"),
    text("d", "positive", "g", "1"),
    text("e", "negative", "h"),
    text("f", "positive", "h"),
    text("x", "decoy", "g", "2"),
    text("y", "decoy", "g"),
  ];
  expect(idsOf(texts)).toEqual([["a", "d"], ["b", "c", "x"], ["e"], ["f"], ["y"]]);
});

test("without pairs, twins are found by group and id, and are never guessed", () => {
  const texts = [
    text("a", "negative", "one"),
    text("b", "positive", "one"),
    text("1/no", "negative", "merged"),
    text("2/no", "negative", "merged"),
    text("2/yes", "positive", "merged"),
    text("1/yes", "positive", "merged"),
    text("c", "negative", "many"),
    text("d", "negative", "many"),
    text("e", "positive", "many"),
    text("x", "decoy", "one"),
    text("2/decoy", "decoy", "merged"),
  ];
  expect(idsOf(texts)).toEqual([
    ["a", "b", "x"],
    ["1/no", "1/yes"],
    ["2/no", "2/yes", "2/decoy"],
    ["c"],
    ["d"],
    ["e"],
  ]);
});

const marked = (first, second) =>
  compareWords(first, second).map((passages) =>
    passages.map(({ text, differs }) => (differs ? `[${text}]` : text)).join(""),
  );

test.each([
  [
    "She strongly favours tea.",
    "She has seen tea.",
    "She [strongly favours] tea.",
    "She [has seen] tea.",
  ],
  ["Это кот.", "Это кит.", "Это [кот].", "Это [кит]."],
  ["我喜欢猫。", "我喜欢狗。", "我喜欢[猫]。", "我喜欢[狗]。"],
])("the words that differ are marked: %s", (first, second, ...expected) => {
  expect(marked(first, second)).toEqual(expected);
});

test("short texts are shown whole", async () => {
  const short = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "👍", "日", ".") });
  await fc.assert(
    fc.property(short, short, (first, second) => {
      const shown = marked(first, second).map((text) => text.replace(/[[\]]/g, ""));
      expect(shown).toEqual([first, second]);
    }),
  );
});

test("a long text is cut so that a difference at its middle still shows", () => {
  const filler = "the same words again ".repeat(5000);
  const [first, second] = marked(`${filler}yes ${filler}`, `${filler}no ${filler}`);
  expect(first).toContain("again [yes] the");
  expect(second).toContain("again [no] the");
  expect(first.length).toBeLessThan(400);
});

test("long texts with little in common are cut, and get no marks", () => {
  for (const shown of marked("a ".repeat(50_000), "b ".repeat(50_000))) {
    expect(shown).toMatch(/^[ab …]{300,400}$/);
  }
});
