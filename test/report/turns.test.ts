import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { mistakeTable } from "../../src/report/html/study/mistakes.js";
import { comparePrompts } from "../../src/report/turns.js";
import { madeUp } from "./results.js";

const talk = (...contents) => ({
  text: contents.join("\n"),
  messages: contents.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })),
});
const marked = (turns) =>
  turns.map(({ passages }) =>
    passages.map(({ text, differs }) => (differs ? `[${text}]` : text)).join(""),
  );

test("twins are compared turn by turn, and a turn that one lacks is marked whole", () => {
  const pair = comparePrompts(
    talk("Go?", "Yes", "Thanks a lot"),
    talk("Go?", "Yes", "No", "Sorry", "Thanks"),
  );
  expect(pair.map(marked)).toEqual([
    ["Go?", "Yes", "Thanks[ a lot]"],
    ["Go?", "Yes", "[No]", "[Sorry]", "Thanks"],
  ]);
});

test("a long conversation shows where it differs, and how much is left out", () => {
  const [turns] = comparePrompts(talk("a", ..."cdefghij"), talk("b", ..."cdefghij"));
  expect(marked(turns)).toEqual(["[a]", "g", "h", "i", "j"]);
  expect(turns.map(({ skipped }) => skipped)).toEqual([0, 4, 0, 0, 0]);
});

test("the table of mistakes names each turn's role, and keeps its content as text", () => {
  const { study } = madeUp({ rows: 20 });
  for (const prompt of study.prompts)
    Object.assign(prompt, talk("<i>user</i>", `Say ${prompt.label}`));
  const cell = parseHTML(mistakeTable(study).markup).document.querySelector("td");
  const all = (selector) => [...cell.querySelectorAll(selector)].map((node) => node.textContent);
  expect(all("i")).toEqual(["user", "assistant"]);
  expect(all(".text")).toEqual(["<i>user</i>", "Say 0"]);
  expect(all("mark")).toEqual(["0"]);
});
