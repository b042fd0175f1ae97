// A file's lines and cells, and the header that turns them into a table.

import { InputError } from "../../errors.js";
import { startStage } from "../../task.js";
import { type NameCounter, nameCounter } from "../columns/names.js";
import type { BuildOptions } from "../options.js";
import {
  checkLimit,
  checkSize,
  type Entry,
  quote,
  quoteAll,
  rowError,
  type Table,
} from "../table.js";

/** Cells as a spreadsheet shows them, empty rows included: [row][column]. */
export type Grid = string[][];

/** How many filled rows are looked at to find the header. */
export const SAMPLE_ROWS = 30;

/** The number of cells up to the last filled one. */
export function extent(row: readonly string[]): number {
  return row.findLastIndex((value) => value.trim() !== "") + 1;
}

export function filledRows(grid: Grid): Grid {
  return grid.filter((row) => extent(row) > 0);
}

/**
 * The header among filled rows: the first that has a usual column name or is as wide as the table.
 * If it is only one of those it may be a title, so a later row with two usual names is preferred.
 */
export function findHeader(rows: Grid, countNames: NameCounter): string[] | undefined {
  const sample = rows.slice(0, SAMPLE_ROWS);
  const widths = sample.map(extent).sort((a, b) => a - b);
  const usualWidth = widths[Math.floor(widths.length / 2)];
  const spans = (row: string[]) => extent(row) >= Math.max(2, usualWidth);
  const first =
    sample.find((row) => (spans(row) && !isDirective(row)) || countNames(row) > 0) ?? sample[0];
  if (first === undefined || (spans(first) && countNames(first) > 0)) return first;
  return sample.find((row) => countNames(row) > 1) ?? first;
}

/** The table under a grid's header. Rows are numbered as a spreadsheet numbers them. */
export function gridTable(source: string, grid: Grid, options: BuildOptions): Table {
  const filled = filledRows(grid);
  const header = findHeader(filled, nameCounter(options)) ?? [];
  checkSize(source, filled.length - 1 - filled.indexOf(header), extent(header));
  const columns = columnNames(source, header);
  const warnings = titleWarnings(source, filled.slice(0, filled.indexOf(header)));
  const entries: Entry[] = [];
  const repeats: number[] = [];
  const advance = startStage(options, "Collecting rows", grid.length);

  for (let index = grid.indexOf(header) + 1; index < grid.length; index++) {
    advance(index + 1);
    const row = grid[index];
    if (extent(row) === 0) continue;
    if (columns.length > 1 && header.every((name, at) => name.trim() === (row[at] ?? "").trim())) {
      repeats.push(index + 1);
      continue;
    }
    const cells = new Map(columns.map((name, at) => [name, row[at] ?? ""]));
    const entry = { source, place: `row ${index + 1}`, cells, isTabular: true };
    if (extent(row) > columns.length) {
      throw rowError(
        entry,
        `it has ${extent(row)} cells, but the header names ${columns.length}. ` +
          "Put double quotes around a text that holds the separator, or name every column.",
      );
    }
    entries.push(entry);
  }
  if (repeats.length > 0) {
    warnings.push(
      `${source}: skipped ${repeats.length} repeat of the header from row ${repeats[0]}.`,
    );
  }

  const isUsed = (name: string, at: number) =>
    header[at].trim() !== "" || entries.some((entry) => entry.cells.get(name) !== "");
  return { source, columns: columns.filter(isUsed), entries, warnings };
}

function columnNames(source: string, header: string[]): string[] {
  const names = header
    .slice(0, extent(header))
    .map((name, at) => name.trim() || `column ${at + 1}`);
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated !== undefined) {
    throw new InputError(`${source} has two columns named ${quote(repeated)}. Rename one.`);
  }
  return names;
}

/** PowerShell's Export-Csv writes "#TYPE" first, and "sep=" tells Excel the separator. */
export function isDirective(row: readonly string[]): boolean {
  return /^(#TYPE |sep=)/i.test(row[0]);
}

function titleWarnings(source: string, above: Grid): string[] {
  const titles = above.filter((row) => !isDirective(row)).map((row) => row.join(" ").trim());
  if (titles.length === 0) return [];
  return [`${source}: skipped the text above the header: ${quoteAll(titles, 3)}.`];
}

export function occurrences(text: string, part: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}

/** The lines that are not blank, without their line ends. */
export function filledLines(source: string, text: string): { place: string; line: string }[] {
  const lines: { place: string; line: string }[] = [];
  const newline = text.includes("\n") ? "\n" : "\r";
  for (let start = 0, number = 1; start < text.length; number++) {
    const found = text.indexOf(newline, start);
    const end = found < 0 ? text.length : found;
    const line = text.slice(start, text[end - 1] === "\r" ? end - 1 : end);
    start = end + 1;
    if (line.trim() === "") continue;
    lines.push({ place: `line ${number}`, line });
    checkLimit(source, "rows", lines.length);
  }
  return lines;
}
