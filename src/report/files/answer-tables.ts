// What each model answered, as tables that the next study can read as its data.
import type { GivenAnswer } from "../../analyses/behaviour.js";
import type { ModelResult, StudyResult } from "../../analyses/study/result.js";
import type { Message } from "../../conversation.js";
import { measuredNames } from "../../data/columns/measured.js";
import { findColumn, USUAL_NAMES } from "../../data/columns/names.js";
import { EXACT_COLUMN } from "../../data/conversations/exact.js";
import type { CsvRow } from "./csv.js";
import { guarded, jsonCell, readsBack } from "./exact-csv.js";
import { fileSlugs } from "./slugs.js";

type Prompt = StudyResult["decoys"][number];

/** A reader would take a column of one of these names for a prompt, or for a part of one. */
const PROMPT_NAMES = [
  ...USUAL_NAMES.text,
  ...USUAL_NAMES.decoy,
  ...USUAL_NAMES.conversation,
  ...USUAL_NAMES.systemColumn,
  ...USUAL_NAMES.responseColumn,
];

/** The names of each model's columns, such as `gpt2_answer`. */
export function answerColumnsOf({ models }: Pick<StudyResult, "models">) {
  const slugs = fileSlugs(models.map(({ name }) => name));
  return slugs.map((slug) => measuredNames(slug.replaceAll("-", "_")));
}

/** Whether what the model did could be a label: it does answer, and not always in one way. */
export function hasBothAnswers({ answers, behaviour }: ModelResult): boolean {
  const choices = new Set(answers?.prompts.map(({ choice }) => choice));
  return choices.size === 2 && behaviour?.gap !== null;
}

/** Decoys have a table of their own, since every row of the first is a prompt to the next study. */
export function answerTables(result: StudyResult): Record<string, CsvRow[]> {
  const { prompts, decoys, models } = result;
  if (!models.some(({ answers }) => answers)) return {};
  const names = answerColumnsOf(result);
  const answerCells = (list: "prompts" | "decoys", index: number): CsvRow =>
    Object.assign(
      {},
      ...models.map(({ answers, behaviour }, model) =>
        answers && behaviour
          ? givenCells(names[model], behaviour.answers, answers[list][index])
          : {},
      ),
    );
  const promptCell = promptWriter(prompts);
  const decoyCell = promptWriter(decoys);
  const ownCells = prompts.map((prompt) => fileCells(result, prompt));
  const headers = headersFor(ownCells, names);
  return {
    answers: prompts.map((prompt, index) => ({
      id: guarded(prompt.id),
      group: guarded(prompt.group),
      ...promptCell(prompt),
      ...Object.fromEntries(
        [...ownCells[index]].map(([column, cell]) => [headers.get(column), guarded(cell)]),
      ),
      ...answerCells("prompts", index),
    })),
    "decoy-answers": decoys.map((decoy, index) => ({
      id: guarded(decoy.id),
      group: guarded(decoy.group),
      ...decoyCell(decoy),
      ...answerCells("decoys", index),
    })),
  };
}

/** For answers from columns, the answer is the column's name, so that it has two values. */
function givenCells(
  names: ReturnType<typeof measuredNames>,
  answers: readonly string[],
  { choice, probabilities, logOdds }: GivenAnswer,
): CsvRow {
  return {
    [names.answer]: guarded(answers[choice]),
    [names.first]: probabilities[0],
    [names.second]: probabilities[1],
    [names.logOdds]: logOdds,
  };
}

/** Takes the plainest of three forms in which every prompt reads back exactly. */
function promptWriter(prompts: readonly Prompt[]): (prompt: Prompt) => CsvRow {
  if (prompts.every(({ text, messages }) => !messages && readsBack(text))) {
    return ({ text }) => ({ text: guarded(text) });
  }
  const isTidy = ({ content }: Message) => content === content.trim() && !content.includes("\r");
  // A model with no chat template reads a question and its answer as one text, and not as turns.
  if (prompts.every(({ messages, origin }) => origin !== "answer" && messages?.every(isTidy))) {
    return ({ messages = [] }) => ({ messages: jsonCell(messages) });
  }
  return ({ text, messages, origin }) => ({ [EXACT_COLUMN]: jsonCell({ text, messages, origin }) });
}

/** A row's label and its other cells, as the file has them. */
function fileCells(
  { data: { roles, labels }, models }: StudyResult,
  { label, group, columns = {}, written = {} }: StudyResult["prompts"][number],
): Map<string, string> {
  const cells = new Map(Object.entries(columns));
  const { behaviour } = models[0];
  if (behaviour?.fromColumns && behaviour.answers.includes(roles.group)) {
    cells.set(roles.group, group);
  }
  for (const [column, cell] of Object.entries(written)) {
    if (cells.has(column)) cells.set(column, cell);
  }
  let name = roles.label ?? "label";
  while (cells.has(name)) name = `study_${name}`;
  return new Map([[name, label ? labels.positive : labels.negative], ...cells]);
}

/** A column of the file is renamed if it would replace one of ours, or be read as part of a prompt. */
function headersFor(
  rows: readonly Map<string, string>[],
  measured: ReturnType<typeof measuredNames>[],
): Map<string, string> {
  const columns = new Set<string>();
  for (const row of rows) for (const column of row.keys()) columns.add(column);
  const reserved = ["id", "group", ...PROMPT_NAMES, ...measured.flatMap(Object.values)];
  const taken = new Set([...columns, ...reserved]);
  const headers = new Map<string, string>();
  for (const column of columns) {
    let header = column;
    if (reserved.some((name) => findColumn([column], name) !== undefined)) {
      do header = `file_${header.replaceAll(".", "_")}`;
      while (taken.has(header));
      taken.add(header);
    }
    headers.set(column, header);
  }
  return headers;
}
