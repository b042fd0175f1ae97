import type { PairColumns } from "./columns/roles.js";
import { cell, checkedCell, checkLimit, type Entry, locate, quote, rowError } from "./table.js";

/** A cell as a prompt. It is trimmed by default, so that its last token is not stray whitespace. */
export function promptText(entry: Entry, column: string, keepWhitespace = false): string {
  const value = entry.cells.get(column) ?? "";
  if (typeof value !== "string") {
    throw rowError(entry, `${quote(column)} is a list. Give one text.`);
  }
  checkLimit(`${locate(entry)}: the prompt`, "characters", value.length);
  const trimmed = keepWhitespace && !entry.isTabular ? value.trim() : checkedCell(entry, column);
  if (trimmed === "") {
    throw rowError(entry, `${quote(column)} is empty. Write the text, or remove the row.`);
  }
  if (!value.isWellFormed()) {
    throw rowError(
      entry,
      `${quote(column)} holds half of a character (a lone surrogate). Retype it.`,
    );
  }
  return keepWhitespace ? value : trimmed.replace(/\r\n?/g, "\n");
}

/** An instruction, and then a blank line and its input, if it has one. */
export function instructionText(
  entry: Entry,
  column: string,
  input?: string,
  keep = false,
): string {
  const text = promptText(entry, column, keep);
  if (input === undefined || cell(entry, input) === "") return text;
  const whole = `${text}\n\n${promptText(entry, input, keep)}`;
  checkLimit(`${locate(entry)}: the prompt`, "characters", whole.length);
  return whole;
}

/** One text of a pair, after its question if it has one. */
export function pairText(entry: Entry, column: string, pair: PairColumns, keep = false): string {
  const text = promptText(entry, column, keep);
  if (pair.question === undefined) return text;
  const question = instructionText(entry, pair.question, pair.input, keep);
  const isSpaced = question !== question.trimEnd() || text !== text.trimStart();
  return isSpaced ? question + text : `${question} ${text}`;
}

/** Makes ids unique in the order asked: "a", "a#2", "a#3". */
export function idIssuer(): (wanted: string) => string {
  const uses = new Map<string, number>();
  return (wanted) => {
    let id = wanted;
    let count = uses.get(wanted) ?? 0;
    while (uses.has(id)) id = `${wanted}#${++count}`;
    uses.set(id, 1);
    uses.set(wanted, Math.max(1, count));
    return id;
  };
}

/** The row's own id, or else its kind and its number among the rows: "pair_3". */
export function entryId(entry: Entry, column: string | undefined, kind: string, index: number) {
  return (column === undefined ? "" : checkedCell(entry, column)) || `${kind}_${index + 1}`;
}
