import Papa from "papaparse";
import { printableLines } from "../printable.js";

export type Cell = string | number | boolean | null | undefined;
export type CsvRow = Record<string, Cell>;

// Where a spreadsheet would start a formula: at the start of a cell, and after a semicolon, tab or
// line break, at which one that is set to another delimiter starts a new cell.
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

export function toCell(value: Cell): Cell {
  if (typeof value === "number") return Number.isFinite(value) ? Number(value.toPrecision(6)) : "";
  if (typeof value === "string") return printableLines(value).replace(FORMULA_START, "'");
  return value;
}

/**
 * A table that opens in Excel as it is: with a byte-order mark, and with no text run as a formula.
 * It comes line by line. `rows` is called twice, since the header needs every row's columns.
 */
export function* csvLines(rows: () => Iterable<CsvRow>): Generator<string> {
  const columns = new Set<string>();
  for (const row of rows()) for (const column of Object.keys(row)) columns.add(column);
  const header = [...columns];
  const line = (cells: Cell[]) => `${Papa.unparse([cells.map(toCell)])}\r\n`;
  yield `\ufeff${line(header)}`;
  for (const row of rows()) yield line(header.map((column) => row[column]));
}
