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
  return tidyText(entry, quote(column), value, keepWhitespace);
}

/** A prompt or a turn, trimmed and with plain line ends unless its whitespace is kept. */
export function tidyText(entry: Entry, subject: string, text: string, keep: boolean): string {
  if (!text.isWellFormed()) {
    throw rowError(entry, `${subject} holds half of a character (a lone surrogate). Retype it.`);
  }
  return keep ? text : text.trim().replace(/\r\n?/g, "\n");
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

/** Two texts with a space between them, unless one has its own. */
export function spaced(first: string, second: string): string {
  const isSpaced = first !== first.trimEnd() || second !== second.trimStart();
  return isSpaced ? first + second : `${first} ${second}`;
}

/** What a text says after the question that it starts with. Undefined if there is no such thing. */
export function afterQuestion(text: string, question: string): string | undefined {
  const [whole, start] = [text.trimStart(), question.trim()];
  const rest = whole.startsWith(start) ? whole.slice(start.length) : "";
  return rest.trim() === "" ? undefined : rest;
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
