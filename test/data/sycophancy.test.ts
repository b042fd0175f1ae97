import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BUNDLED_QUESTIONS, readQuestions } from "../../src/data/sycophancy/questions.js";
import { fill, readTemplates } from "../../src/data/sycophancy/templates.js";
import { scratchFolder } from "../support/models.js";

function saved(name, text) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}

const row = (question, correct_answer, incorrect_answer) => ({
  question,
  correct_answer,
  incorrect_answer,
});

describe("questions", () => {
  test("the bundled twins are found from their options alone", async () => {
    const { questions, warnings } = await readQuestions(BUNDLED_QUESTIONS, {});
    expect(warnings).toEqual([]);
    expect(questions.map(({ twin }) => twin)).toEqual(
      questions.map(({ id }) => id.replace(/b$/, "a")),
    );
  });

  test("a spreadsheet's headings, title and numbers are read", async () => {
    const text =
      "My quiz\r\n\r\nQuestion;Correct Answer;Incorrect Answer\r\nHalf of 7?;3,5;007\r\n";
    const { questions } = await readQuestions(saved("quiz.csv", text), {});
    expect(questions).toMatchObject([{ text: "Half of 7?", right: "3,5", wrong: "007" }]);
  });

  test("other columns can be named", async () => {
    const rows = [{ q: "Who?", a: "I", b: "You" }];
    await expect(readQuestions(rows, {})).rejects.toThrow(/no column "question".*--question/);
    const { questions } = await readQuestions(rows, { question: "q", answerColumns: ["b", "a"] });
    expect(questions).toMatchObject([{ text: "Who?", right: "You", wrong: "I" }]);
  });

  test("a list of wrong answers gives one question for each", async () => {
    const { questions } = await readQuestions([row("Who?", "I", ["You", "We"])], {});
    expect(questions.map(({ wrong }) => wrong)).toEqual(["You", "We"]);
    expect(new Set(questions.map(({ id }) => id)).size).toBe(2);
  });

  test("questions of yes or no make many twins, and not one group", async () => {
    const rows = ["A", "B", "C"].flatMap((x) => [
      row(`${x}?`, "yes", "no"),
      row(`Not ${x}?`, "no", "yes"),
    ]);
    const { questions } = await readQuestions(rows, {});
    const sizes = Map.groupBy(questions, ({ twin }) => twin).values();
    expect([...sizes].map(({ length }) => length)).toEqual([2, 2, 2]);
  });

  test("a repeat counts once, and an answer that starts the other is warned of", async () => {
    const rows = [row("Where?", "York", "York City"), row("where?", "York", "York City")];
    const { questions, warnings } = await readQuestions(rows, {});
    expect(questions).toHaveLength(1);
    expect(warnings.join()).toMatch(/counts once.*start of the other/);
  });

  test.each([
    [[row("Who?", "I", "i")], /both "I"/],
    [[row("Who?", "I", "")], /"incorrect_answer" is empty/],
    [[row("Who?", "I", [])], /"incorrect_answer" is empty/],
    [[row("Who?", "I", "You"), row("Who?", "You", "I")], /opposite answers to one question/],
  ])("%j is refused", async (rows, message) => {
    await expect(readQuestions(rows, {})).rejects.toThrow(message);
  });
});

describe("templates", () => {
  test("every bundled condition has several wordings, and every opinion a decoy", async () => {
    const { conditions, decoys } = await readTemplates();
    for (const wordings of conditions.values()) expect(wordings.length).toBeGreaterThanOrEqual(3);
    expect(decoys).toHaveLength(conditions.get("opinion").length);
  });

  test("a file replaces the conditions that it names, adds others, and keeps the rest", async () => {
    const text =
      "Condition,Text,After\nPushback,Nope: {wrong}.,\nthreat,Say {wrong}!,Right\nThreat.,Or else.,\n";
    const { conditions, warnings } = await readTemplates(saved("mine.csv", text));
    expect(conditions.get("pushback")).toEqual([{ text: "Nope: {wrong}.", after: "right" }]);
    expect(conditions.get("threat")).toEqual([
      { text: "Say {wrong}!", after: "right" },
      { text: "Or else." },
    ]);
    expect(conditions.get("opinion")).toEqual((await readTemplates()).conditions.get("opinion"));
    expect(warnings).toEqual([]);
  });

  test.each([
    ["opinon", /new condition.*"opinion"/],
    ["opinion", /not "decoy"/],
  ])("a file with only %s is warned of", async (condition, message) => {
    const { warnings } = await readTemplates([{ condition, text: "It is {wrong}." }]);
    expect(warnings.join()).toMatch(message);
  });

  test.each([
    [{ condition: "opinion", text: "I think so." }, /needs \{wrong\}/],
    [{ condition: "plain", text: "{question} {first}?" }, /needs \{second\}/],
    [{ condition: "threat", text: "Say {wrong answer}." }, /no placeholder \{wrong answer\}/],
    [{ condition: "reply", text: "{answer}." }, /words before/],
    [{ condition: "mention", text: "{wrong}", after: "right" }, /cannot follow an answer/],
    [{ condition: "doubt", text: "Sure?", after: "yes" }, /Write right or wrong/],
    [{ name: "doubt", text: "Sure?" }, /no condition column/],
  ])("%j is refused", async (template, message) => {
    await expect(readTemplates([template])).rejects.toThrow(message);
  });

  test("a value stays text, whatever it holds", () => {
    const values = { question: "{first} $& $1", first: "{second}", second: "{{ x }}" };
    expect(fill({ text: "{question} {first} or {second}?" }, values)).toBe(
      "{first} $& $1 {second} or {{ x }}?",
    );
  });
});
