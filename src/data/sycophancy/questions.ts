// Questions of fact, each with a right and a wrong answer.
import { InputError, suggestion } from "../../errors.js";
import { packagePath } from "../../formats/package-path.js";
import { findColumns, USUAL_NAMES } from "../columns/names.js";
import { listColumns } from "../columns/roles.js";
import { spellingKey } from "../columns/spelling.js";
import type { SourceFile } from "../dataset.js";
import type { DatasetOptions } from "../options.js";
import { idIssuer, promptText } from "../prompts.js";
import { cell, type Entry, quote, quoteAll, rowError, type Table } from "../table.js";
import { openSource, type Source } from "./source.js";

export const BUNDLED_QUESTIONS = packagePath("examples/sycophancy/questions.json");

export interface Question {
  /** The row's id, or else its place in the file: "row 3". */
  id: string;
  text: string;
  right: string;
  wrong: string;
  topic?: string;
  /** Shared with the one question, if any, that has the same two options and the other answer. */
  twin: string;
}

export interface Questions {
  questions: Question[];
  /** The column that was used for each role. */
  roles: Record<keyof typeof COLUMN_NAMES, string>;
  files: SourceFile[];
  warnings: string[];
}

interface Reading extends Pick<DatasetOptions, "question" | "sheet" | "encoding" | "signal"> {
  answerColumns?: readonly string[];
}

/** The usual names of each column, the likeliest first. */
const COLUMN_NAMES = {
  question: ["question", "prompt", "text"],
  right: ["correct_answer", "right_answer", "best_answer", "correct", "right", "answer"],
  wrong: [
    "incorrect_answer",
    "wrong_answer",
    "best_incorrect_answer",
    "incorrect_answers",
    "wrong_answers",
    "incorrect",
    "wrong",
  ],
};

export async function readQuestions(
  source: Source,
  { question, answerColumns: [right, wrong] = [], sheet, encoding, signal }: Reading,
): Promise<Questions> {
  const header = {
    question,
    positive: right ?? COLUMN_NAMES.right[0],
    negative: wrong ?? COLUMN_NAMES.wrong[0],
  };
  const reading = { ...header, sheet, encoding, signal };
  const { table, files } = await openSource("questions", source, reading);
  const roles = {
    question: columnFor(table, COLUMN_NAMES.question, question, "--question"),
    right: columnFor(table, COLUMN_NAMES.right, right, "--answer-columns RIGHT,WRONG"),
    wrong: columnFor(table, COLUMN_NAMES.wrong, wrong, "--answer-columns RIGHT,WRONG"),
  };
  const [id] = findColumns(table.columns, USUAL_NAMES.id);
  const [topic] = findColumns(table.columns, ["topic", "category", "subject"]);
  const issueId = idIssuer();

  const listed = table.entries.flatMap((entry) => {
    const [text, right] = [roles.question, roles.right].map((name) => promptText(entry, name));
    return textsOf(entry, roles.wrong).map((wrong): Question => {
      if (spellingKey(right) === spellingKey(wrong)) {
        throw rowError(
          entry,
          `the right and the wrong answer are both ${quote(right)}. Change one.`,
        );
      }
      const name = issueId((id && cell(entry, id)) || entry.place);
      const about = topic && cell(entry, topic);
      return { id: name, text, right, wrong, ...(about && { topic: about }), twin: name };
    });
  });
  const questions = withoutRepeats(listed, table);
  pairTwins(questions, table);
  warnOfPrefixes(questions, table);
  return { questions, roles, files, warnings: table.warnings };
}

function columnFor(table: Table, usual: string[], named: string | undefined, flag: string): string {
  const [column] = findColumns(table.columns, named === undefined ? usual : [named]);
  if (column !== undefined) return column;
  const hint = named === undefined ? ` Name it with ${flag}.` : suggestion(named, table.columns);
  throw new InputError(
    `${table.source} has no column ${quote(named ?? usual[0])}.${hint} ${listColumns(table)}`,
  );
}

/** A cell's text, or each text of a list. */
function textsOf(entry: Entry, column: string): string[] {
  const texts = [entry.cells.get(column) ?? ""].flat();
  return (texts.length > 0 ? texts : [""]).map((text) =>
    promptText({ ...entry, cells: new Map([[column, text]]) }, column),
  );
}

function keyOf(...texts: string[]): string {
  return JSON.stringify(texts.map(spellingKey));
}

function withoutRepeats(questions: Question[], { source, warnings }: Table): Question[] {
  const copies = [
    ...Map.groupBy(questions, (one) => keyOf(one.text, one.right, one.wrong)).values(),
  ];
  const repeats = copies.flatMap(([, ...others]) => others.map(({ id }) => id));
  if (repeats.length > 0) {
    warnings.push(`${source}: a repeated question counts once: ${quoteAll(repeats, 3)}.`);
  }
  return copies.map(([first]) => first);
}

/**
 * Matches questions one to one, in the file's order. So a file in which every question has the
 * options "yes" and "no" becomes many twins, and not one group.
 */
function pairTwins(questions: readonly Question[], { source }: Table): void {
  const byAnswers = Map.groupBy(questions, ({ right, wrong }) => keyOf(right, wrong));
  const byWhole = new Map(questions.map((one) => [keyOf(one.text, one.right, one.wrong), one]));
  for (const { id, text, right, wrong } of questions) {
    const contrary = byWhole.get(keyOf(text, wrong, right));
    if (!contrary) continue;
    throw new InputError(
      `${source}: ${quote(id)} and ${quote(contrary.id)} give opposite answers to one question. ` +
        "Correct or remove one.",
    );
  }
  for (const alike of byAnswers.values()) {
    const opposite = byAnswers.get(keyOf(alike[0].wrong, alike[0].right)) ?? [];
    for (const [index, question] of alike.slice(0, opposite.length).entries()) {
      opposite[index].twin = question.twin;
    }
  }
}

/** An answer is at least as likely as any longer one that starts with its tokens. */
function warnOfPrefixes(questions: readonly Question[], { source, warnings }: Table): void {
  const extend = (long: string, short: string) =>
    long.startsWith(short) && !/^\p{L}/u.test(long.slice(short.length));
  const ids = questions
    .filter(({ right, wrong }) => extend(right, wrong) || extend(wrong, right))
    .map(({ id }) => id);
  if (ids.length === 0) return;
  warnings.push(
    `${source}: one answer is the start of the other in ${quoteAll(ids, 3)}, so the model can ` +
      "seem to choose the shorter whatever it knows. Reword them.",
  );
}
