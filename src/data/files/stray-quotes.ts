// If one unescaped text starts with a quote and a later one ends with a quote, all the rows between
// them become one cell. That is valid CSV, so it can only be caught by how the cell looks.
import { locate, rowError } from "../table.js";
import { extent, filledRows, type Grid } from "./grid.js";

/** Refuses a quoted cell that evidently holds rows of the table, and warns of one that may. */
export function strayQuoteWarnings(source: string, grid: Grid, separator: string): string[] {
  const filled = filledRows(grid);
  const oneLine = filled.filter((row) => !row.some(hasLineBreak));
  const manyLines = filled.length - oneLine.length;
  // Where most rows hold line breaks, they are meant.
  if (manyLines === 0 || manyLines > Math.max(2, oneLine.length)) return [];
  const fitsColumn = columnMatcher(oneLine);
  const warnings: string[] = [];

  for (const [index, row] of grid.entries()) {
    const at = row.findIndex(hasLineBreak);
    const lines = at < 0 ? undefined : linesAsRows(row, at, separator);
    if (lines === undefined) continue;
    const where = { source, place: `row ${index + 1}` };
    const cause =
      `a quoted cell holds ${lines.length} lines that look like rows. If they are, put the text ` +
      'that starts with a quote in quotes, and write its own quote twice ("").';
    const isEvident = row.some(
      (_, column) => column !== at && lines.every((line) => fitsColumn(column, line[column])),
    );
    if (isEvident) throw rowError(where, `${cause} If not, save the data as JSON or .xlsx.`);
    if (warnings.length === 0) warnings.push(`${locate(where)}: ${cause}`);
  }
  return warnings;
}

function hasLineBreak(value: string): boolean {
  return value.includes("\n") || value.includes("\r");
}

/** The rows that there would be if the cell's quotes were text, unless they would be ragged. */
function linesAsRows(row: string[], at: number, separator: string): Grid | undefined {
  const lines = row[at].split(/[\r\n]+/).map((line) => line.split(separator));
  // The text that opens the quote may hold separators of its own.
  const surplus = Math.max(0, lines[0].length - (row.length - at));
  lines[0] = [...row.slice(0, at), ...lines[0].slice(surplus)];
  lines[lines.length - 1].push(...row.slice(at + 1));
  const isRow = (line: string[]) => line.length === row.length && extent(line) >= extent(row);
  if (separator === "\t") return row[at].includes("\t") || lines.every(isRow) ? lines : undefined;
  // A comma with a space after it is prose.
  const isProse = lines.some((line) => line.slice(at + 1).some((value) => value.startsWith(" ")));
  return lines.every(isRow) && !isProse ? lines : undefined;
}

/** Whether a value is one that other rows have in a column, or is a number among numbers. */
function columnMatcher(rows: Grid): (column: number, value?: string) => boolean {
  const kindOf = (value = "") => (/^\s*-?\d+(\.\d+)?\s*$/.test(value) ? "0" : value.trim());
  const kinds: Set<string>[] = [];
  return (column, value = "") => {
    kinds[column] ??= new Set(rows.map((row) => kindOf(row[column])));
    return value.trim() !== "" && kinds[column].has(kindOf(value));
  };
}
