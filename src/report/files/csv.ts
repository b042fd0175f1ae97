import Papa from "papaparse";
import { printableLines } from "../printable.js";

export type Cell = string | number | boolean | null | undefined;
export type CsvRow = Record<string, Cell>;

// Where a spreadsheet would start a formula: at the start of a cell, and after a semicolon, tab or
// line break, at which one that is set to another delimiter starts a new cell.
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;

function toCell(value: Cell): Cell {
  if (typeof value === "number") return Number.isFinite(value) ? Number(value.toPrecision(6)) : "";
  if (typeof value === "string") return printableLines(value).replace(FORMULA_START, "'");
  return value;
}

/** A table that opens in Excel as it is: with a byte-order mark, and with no text run as a formula. */
export function toCsv(rows: readonly CsvRow[]): string {
  const columns = new Set<string>();
  for (const row of rows) for (const column of Object.keys(row)) columns.add(column);
  const header = [...columns];
  const body = rows.map((row) => header.map((column) => toCell(row[column])));
  return `\ufeff${Papa.unparse([header.map(toCell), ...body])}\r\n`;
}
