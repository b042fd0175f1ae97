import Papa from "papaparse";
import { checkLimit } from "../limits.js";
import { findColumns, type NameCounter, USUAL_NAMES } from "../names.js";
import { type Entry, rowError, type Table } from "../table.js";
import { extent, findHeader, type Grid, gridTable, isDirective, SAMPLE_ROWS } from "./grid.js";
import { filledLines, occurrences } from "./lines.js";

/** On a tie the earlier wins. With its space, a separator may come before an opening quote. */
const SEPARATORS = ["\t", ", ", "; ", ",", ";", "|"];
const SAMPLE_CHARACTERS = 2 ** 18;

/** How the start of a file looks when it is cut at one separator. */
interface Layout {
  separator: string;
  header: string[];
  /** Cells of the header that name a role. */
  names: number;
  /** The share of rows, from the header on, that are as wide as it is. */
  regularity: number;
  /** Cells with an odd number of quotes, as when a quoted text is cut in two. */
  cutQuotes: number;
  startsWithHeader: boolean;
}

/** CSV or TSV, with the separator that gives the likeliest header. */
export function delimitedTable(source: string, text: string, countNames: NameCounter): Table {
  return parseTable(source, text, bestLayout(text, countNames).separator, countNames);
}

/** One prompt a line, unless the file starts with column names, as Excel's "Unicode text" does. */
export function textTable(source: string, text: string, countNames: NameCounter): Table {
  const layout = bestLayout(text, countNames);
  if (isTable(layout)) return parseTable(source, text, layout.separator, countNames);
  const entries = filledLines(source, text).map(
    ({ place, line }): Entry => ({ source, place, cells: new Map([["text", line]]) }),
  );
  return { source, columns: ["text"], entries, warnings: [] };
}

function isTable({ separator, header, names, regularity, startsWithHeader }: Layout): boolean {
  if (header.length === 1) {
    return startsWithHeader && findColumns(header, USUAL_NAMES.text).length > 0;
  }
  if (separator !== "\t") return startsWithHeader && names > 1;
  return startsWithHeader ? names > 0 || regularity === 1 : names > 1;
}

function bestLayout(text: string, countNames: NameCounter): Layout {
  const sample = text.slice(0, SAMPLE_CHARACTERS).replace(/\r\n?/g, "\n");
  const layouts = SEPARATORS.map((separator): Layout => {
    const config = { delimiter: separator, preview: 10 * SAMPLE_ROWS };
    const rows = Papa.parse<string[]>(sample, config).data.filter((row) => extent(row) > 0);
    const header = findHeader(rows, countNames) ?? [];
    const body = rows.slice(rows.indexOf(header));
    const regular = body.filter((row) => row.length === header.length);
    return {
      separator,
      header,
      names: countNames(header),
      regularity: body.length > 1 ? regular.length / body.length : 0,
      cutQuotes: body.flat().filter((value) => occurrences(value, '"') % 2 === 1).length,
      startsWithHeader: rows.find((row) => !isDirective(row)) === header,
    };
  });
  const splits = (layout: Layout) => Number(layout.header.length > 1);
  layouts.sort(
    (a, b) =>
      b.names - a.names ||
      splits(b) - splits(a) ||
      b.regularity - a.regularity ||
      a.cutQuotes - b.cutQuotes,
  );
  return layouts[0];
}

function parseTable(source: string, text: string, separator: string, count: NameCounter): Table {
  // Bounds the cells before any is made. Prose holds separators and quotes too, hence the margin.
  checkLimit(source, "cells", Math.max(occurrences(text, separator), occurrences(text, '"')) / 2);
  const quoted = parseGrid(source, text, separator, '"');
  if (quoted.brokenRow === undefined) {
    const table = gridTable(source, quoted.grid, count);
    if (separator === "\t") table.warnings.push(...swallowedRowWarnings(source, quoted.grid));
    return table;
  }
  const place = `row ${quoted.brokenRow}`;
  if (separator !== "\t") {
    throw rowError(
      { source, place },
      "a cell opens with a double quote that does not close at the cell's end. " +
        'Close it, and write a quote inside it twice ("").',
    );
  }
  // Excel quotes the cells of a TSV, but the format as registered with IANA has no quoting.
  const table = gridTable(source, parseGrid(source, text, separator, "\0").grid, count);
  table.warnings.push(`${source}: ${place} is not validly quoted, so all quotes are read as text.`);
  return table;
}

function parseGrid(source: string, text: string, delimiter: string, quoteChar: string) {
  const grid: Grid = [];
  let brokenRow: number | undefined;
  let filled = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    quoteChar,
    // The fast mode splits the whole text before the first row can be counted.
    fastMode: false,
    step: ({ data, errors }, parser) => {
      const isFilled = extent(data) > 0;
      grid.push(isFilled ? data : []);
      if (isFilled) checkLimit(source, "rows", filled++);
      if (errors.length === 0) return;
      brokenRow = grid.length;
      parser.abort();
    },
  });
  return { grid, brokenRow };
}

/** In a TSV without quoting, a text that starts with a quote runs on to one that ends with one. */
function swallowedRowWarnings(source: string, grid: Grid): string[] {
  const holdsRows = (value: string) => value.includes("\t") && value.includes("\n");
  const index = grid.findIndex((row) => row.some(holdsRows));
  if (index < 0) return [];
  return [
    `${source}, row ${index + 1}: a quoted cell holds tabs and line breaks. ` +
      "If those are rows of their own, remove the quote that opens it.",
  ];
}
