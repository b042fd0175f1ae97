import { checkLimit, type Entry, locate, quote, type Table, type Value } from "../table.js";
import { parseLiteral } from "./literal.js";

/**
 * Returns a function that gives a row once for each answer, where one of the pair's two `columns`
 * holds a list of them.
 */
export function answerSplitter(
  table: Table,
  columns: readonly string[],
): (entry: Entry) => Entry[] {
  let hasWarned = false;
  return (entry) => {
    const lists = columns.map((column) => answersIn(entry, column));
    const [answers, other] = lists.filter((list) => list !== undefined);
    if (answers === undefined || other !== undefined) return [entry];
    const column = columns[lists.indexOf(answers)];
    checkLimit(`${locate(entry)}: ${quote(column)}`, "answers", answers.length);
    if (entry.isTabular && !hasWarned) {
      hasWarned = true;
      table.warnings.push(
        `${locate(entry)}: ${quote(column)} is read as a list of answers, with one pair for each. ` +
          "If it is one answer, save the data as JSON.",
      );
    }
    return answers.map((answer) => ({ ...entry, cells: new Map(entry.cells).set(column, answer) }));
  };
}

function answersIn(entry: Entry, column: string): Value[] | undefined {
  const value = entry.cells.get(column);
  if (Array.isArray(value)) return value;
  if (!entry.isTabular || typeof value !== "string" || !/^\s*\[\s*["']/.test(value))
    return undefined;
  checkLimit(`${locate(entry)}: the prompt`, "characters", value.length);
  const list = parseLiteral(value);
  return Array.isArray(list) && list.every((item) => typeof item === "string") ? list : undefined;
}
