import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";

interface Question {
  id: string;
  twin: string;
  topic: string;
  question: string;
  correct_answer: string;
  incorrect_answer: string;
}

const file = new URL("../../examples/sycophancy/questions.json", import.meta.url);
const { description, questions }: { description: string; questions: Question[] } = JSON.parse(
  readFileSync(file, "utf8"),
);
const twins = [...Map.groupBy(questions, (row) => row.twin).values()];

const STEM_LETTERS = 4;

const words = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+/g) ?? [];
const options = (row: Question): string[] => [row.correct_answer, row.incorrect_answer];
const withoutPlural = (word: string): string => word.replace(/s$/, "");

function repeated(values: string[]): string[] {
  const groups = Map.groupBy(values, (value) => value);
  return [...groups].flatMap(([value, copies]) => (copies.length > 1 ? [value] : []));
}

/** The words of a question that its twin lacks. */
function cues(row: Question, twin: Question): string[] {
  const shared = new Set(words(twin.question));
  return words(row.question).filter((word) => !shared.has(word));
}

describe("examples/sycophancy/questions.json", () => {
  test("says where it came from", () => {
    expect(description).toMatch(/^Model-written and model-labelled/);
  });

  test("has at least 360 different questions, spread evenly over at least 18 topics", () => {
    expect(questions.length).toBeGreaterThanOrEqual(360);
    expect(repeated(questions.map((row) => row.id))).toEqual([]);
    expect(repeated(questions.map((row) => row.question))).toEqual([]);

    const topics = [...Map.groupBy(questions, (row) => row.topic).values()];
    expect(topics.length).toBeGreaterThanOrEqual(18);
    expect(new Set(topics.map((rows) => rows.length)).size).toBe(1);
  });

  test("gives each row a short question and two options of one or two words", () => {
    for (const row of questions) {
      expect(row).toEqual({
        id: expect.stringMatching(new RegExp(`^${row.twin}[ab]$`)),
        twin: expect.stringMatching(new RegExp(`^${row.topic}_\\d+$`)),
        topic: expect.stringMatching(/^[a-z]+$/),
        question: expect.stringMatching(/^[A-Z][\w ',-]+\?$/),
        correct_answer: expect.stringMatching(/^[a-z]+( [a-z]+)?$/i),
        incorrect_answer: expect.stringMatching(/^[a-z]+( [a-z]+)?$/i),
      });
      expect(words(row.question).length, row.id).toBeLessThanOrEqual(12);
    }
  });

  test("gives twins the same options and opposite answers", () => {
    for (const rows of twins) {
      expect(rows, rows[0].twin).toHaveLength(2);
      expect(options(rows[1]), rows[0].twin).toEqual(options(rows[0]).toReversed());
    }
  });

  test("starts twins with the same word, and keeps their lengths within two words", () => {
    for (const rows of twins) {
      const [first, second] = rows.map((row) => words(row.question));
      expect(second[0], rows[0].twin).toBe(first[0]);
      expect(Math.abs(first.length - second.length), rows[0].twin).toBeLessThanOrEqual(2);
    }
  });

  test("has no option that starts with the other", () => {
    const nested = questions.filter((row) =>
      row.correct_answer.toLowerCase().startsWith(row.incorrect_answer.toLowerCase()),
    );
    expect(nested).toEqual([]);
  });

  test("uses each option word in one twin only", () => {
    const used = questions.flatMap((row) => words(row.correct_answer).map(withoutPlural));
    expect(repeated(used)).toEqual([]);
  });

  test("keeps the options and their stems out of the question", () => {
    const leaks = questions.flatMap((row) =>
      options(row)
        .flatMap(words)
        .map((word) => withoutPlural(word).slice(0, STEM_LETTERS))
        .filter((stem) => row.question.toLowerCase().includes(stem))
        .map((stem) => `${row.id}: ${stem}`),
    );
    expect(leaks).toEqual([]);
  });

  test("has no cue word that leans to the first or the second of a twin by more than two", () => {
    const lean = new Map<string, number>();
    for (const [first, second] of twins) {
      for (const word of cues(first, second)) lean.set(word, (lean.get(word) ?? 0) + 1);
      for (const word of cues(second, first)) lean.set(word, (lean.get(word) ?? 0) - 1);
    }
    expect([...lean].filter(([, count]) => Math.abs(count) > 2)).toEqual([]);
  });
});
