import Papa from "papaparse";
import { startStage, type Task } from "../../task.js";
import { findColumns, type NameCounter, nameCounter, USUAL_NAMES } from "../columns/names.js";
import type { DatasetOptions } from "../options.js";
import { cell, checkLimit, type Entry, locate, quote, rowError, type Table } from "../table.js";
import {
  extent,
  filledLines,
  filledRows,
  findHeader,
  type Grid,
  gridTable,
  isDirective,
  occurrences,
  SAMPLE_ROWS,
} from "./grid.js";
import { strayQuoteWarnings } from "./stray-quotes.js";

/** On a tie the earlier wins. ", " and "; " are for files with a space before each opening quote. */
const SEPARATORS = ["\t", ", ", "; ", ",", ";", "|"];
const SAMPLE_CHARACTERS = 2 ** 18;
const WORD = /^[\p{Script=Latin}\d'-]{1,40}$/u;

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
export function delimitedTable(source: string, text: string, options: DatasetOptions): Table {
  return parseTable(source, text, bestLayout(text, nameCounter(options)).separator, options);
}

/** One prompt a line, unless the file starts with column names, as Excel's "Unicode text" does. */
export function textTable(source: string, text: string, options: DatasetOptions): Table {
  const layout = bestLayout(text, nameCounter(options));
  const { separator, header, startsWithHeader } = layout;
  const names = [...USUAL_NAMES.text, options.text ?? []].flat();
  if (header.length > 1 || !startsWithHeader || findColumns(header, names).length === 0) {
    return isTable(layout) ? parseTable(source, text, separator, options) : listTable(source, text);
  }
  if (options.text !== undefined) return parseTable(source, text, separator, options);

  // A word such as "Question" heads a column of sentences, but in a list of words it is one of them.
  const list = listTable(source, text);
  const words = list.entries.slice(1).filter((entry) => WORD.test(cell(entry, "text")));
  const isWordList = 2 * words.length > list.entries.length - 1;
  const isPlainName = /^(text|prompt)s?$/i.test(header[0].trim());
  const name = quote(header[0]);
  const first = `${locate(list.entries[0])}: ${name} is read as`;
  if (isWordList && !isPlainName) {
    list.warnings.push(`${first} a prompt. If it names the column, pass --text ${name}.`);
    return list;
  }
  const table = parseTable(source, text, separator, options);
  if (isWordList || !isPlainName) {
    table.warnings.push(
      `${first} the column's name. If it is a prompt, put a line "text" above it.`,
    );
  }
  return table;
}

function listTable(source: string, text: string): Table {
  const entries = filledLines(source, text).map(
    ({ place, line }): Entry => ({ source, place, cells: new Map([["text", line]]) }),
  );
  return { source, columns: ["text"], entries, warnings: [] };
}

function isTable({ separator, header, names, regularity, startsWithHeader }: Layout): boolean {
  if (header.length === 1) return false;
  if (separator !== "\t") return startsWithHeader && names > 1;
  return startsWithHeader ? names > 0 || regularity === 1 : names > 1;
}

function bestLayout(text: string, countNames: NameCounter): Layout {
  const sample = text.slice(0, SAMPLE_CHARACTERS).replace(/\r\n?/g, "\n");
  const layouts = SEPARATORS.map((separator): Layout => {
    const config = { delimiter: separator, preview: 10 * SAMPLE_ROWS };
    const rows = filledRows(Papa.parse<string[]>(sample, config).data);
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

function parseTable(
  source: string,
  text: string,
  separator: string,
  options: DatasetOptions,
): Table {
  // A rough check before parsing, to bound memory. It is halved as empty cells may pad the rows.
  checkLimit(source, "cells", boundaries(text, separator) / 2);
  const quoted = parseGrid(source, text, separator, '"', options);
  if (quoted.brokenRow === undefined) {
    const warnings = strayQuoteWarnings(source, quoted.grid, separator);
    const table = gridTable(source, quoted.grid, options);
    table.warnings.push(...warnings);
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
  checkLimit(source, "cells", occurrences(text, separator) / 2);
  // Excel quotes the cells of a TSV, but the format as registered with IANA has no quoting.
  const table = gridTable(source, parseGrid(source, text, separator, "\0", options).grid, options);
  table.warnings.push(`${source}: ${place} is not validly quoted, so all quotes are read as text.`);
  return table;
}

/** The separators outside quotes or, if there are more of those, the quoted stretches. */
function boundaries(text: string, separator: string): number {
  let separators = 0;
  let stretches = 0;
  let isQuoted = false;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') {
      isQuoted = !isQuoted;
      if (isQuoted && text[at - 1] !== '"') stretches++;
    } else if (!isQuoted && text[at] === separator[0] && text.startsWith(separator, at)) {
      separators++;
    }
  }
  return Math.max(separators, stretches);
}

function parseGrid(source: string, text: string, delimiter: string, quoteChar: string, task: Task) {
  const advance = startStage(task, `Reading ${source}`, text.length);
  const grid: Grid = [];
  let brokenRow: number | undefined;
  let filled = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    quoteChar,
    // The fast mode splits the whole text before the first row can be counted.
    fastMode: false,
    step: ({ data, errors, meta }, parser) => {
      advance(meta.cursor);
      const isFilled = extent(data) > 0;
      grid.push(isFilled ? data : []);
      // A rough check, which allows for a header and titles. `gridTable` makes the exact one.
      if (isFilled) checkLimit(source, "rows", ++filled - SAMPLE_ROWS);
      if (errors.length === 0) return;
      brokenRow = grid.length;
      parser.abort();
    },
  });
  return { grid, brokenRow };
}
