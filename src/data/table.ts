import { InputError } from "../errors.js";

/** The most that one data file may hold. */
export const LIMITS = {
  bytes: 128_000_000,
  "unpacked bytes": 256_000_000,
  rows: 500_000,
  lines: 2_000_000,
  columns: 1_000,
  cells: 5_000_000,
  "levels of nesting": 32,
  characters: 200_000,
  answers: 100,
} as const;

/** What a spreadsheet leaves of a formula that failed, or of a text that it took for one. */
const FORMULA_ERROR =
  /^#(N\/A|NAME\?|GETTING_DATA|(DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|BUSY|CONNECT|UNKNOWN|ERROR)!)$/;

/** A text, or a conversation that the file gave as a list of turns. */
export type Value = string | { json: string };

/** One row of the user's data, before any column has a role. */
export interface Entry {
  /** The file, as the user named it. */
  source: string;
  /** Where the user will find it: "row 3", "line 3" or "item 3". */
  place: string;
  /** By column name. A list is a JSON array of several values. */
  cells: Map<string, Value | Value[]>;
  /** From a CSV or a workbook, which may hold a spreadsheet's errors. */
  isTabular?: boolean;
  /** What cells held before they were respelled like an earlier row's. */
  written?: Record<string, string>;
}

/** What every file format is read into. */
export interface Table {
  source: string;
  /** The sheet of a workbook, or the list in a JSON object, that was read. */
  sheet?: string;
  /** The code page of a file that is not Unicode. */
  encoding?: string;
  columns: string[];
  entries: Entry[];
  warnings: string[];
}

/** A cell without its outer whitespace, or "" when there is none. */
export function cell(entry: Entry, column: string): string {
  const value = entry.cells.get(column) ?? "";
  if (typeof value === "string") return value.trim();
  return Array.isArray(value) ? JSON.stringify(value) : value.json;
}

export function isFormulaError(value: string): boolean {
  return FORMULA_ERROR.test(value);
}

/** As `cell`, for a column that has a role: a spreadsheet's error there is refused. */
export function checkedCell(entry: Entry, column: string): string {
  const value = cell(entry, column);
  if (!isFormulaError(value)) return value;
  throw rowError(
    entry,
    `${quote(column)} is ${value}, a spreadsheet's error. Correct the formula or, if it is ` +
      "a text, format the cell as text and type it again.",
  );
}

/** A cell that must be filled. */
export function requiredCell(entry: Entry, column: string, fix: string): string {
  const value = checkedCell(entry, column);
  if (value === "") throw rowError(entry, `${quote(column)} is empty. ${fix}`);
  return value;
}

/** Refuses `subject`, a file or a place in one, when `count` is past the limit for `unit`. */
export function checkLimit(subject: string, unit: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[unit]) return;
  const limit = LIMITS[unit].toLocaleString("en-US");
  throw new InputError(
    `${subject} has more than ${limit} ${unit}, which is the limit. Keep only what you need.`,
  );
}

export function checkSize(subject: string, rows: number, columns: number): void {
  checkLimit(subject, "rows", rows);
  checkLimit(subject, "columns", columns);
  checkLimit(subject, "cells", rows * columns);
}

export function locate(entry: Pick<Entry, "source" | "place">): string {
  return `${entry.source}, ${entry.place}`;
}

export function rowError(entry: Pick<Entry, "source" | "place">, cause: string): InputError {
  return new InputError(`${locate(entry)}: ${cause}`);
}

/** The user's text for a message: short, on one line, and with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}

export function quoteAll(texts: readonly string[], max = 12): string {
  const shown = texts.slice(0, max).map(quote).join(", ");
  return texts.length > max ? `${shown} and ${texts.length - max} more` : shown;
}
