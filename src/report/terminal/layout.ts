import wrapAnsi from "wrap-ansi";
import textWidth from "../../formats/text-width.js";
import type { Definition } from "../../wording/report/names.js";
import { printable } from "../printable.js";

/** One less than the screen, since a Windows console wraps a line that fills it. */
const WIDTH = 79;

/** The most layers that a table lists, so that a model fits one screen. */
export const SCREEN_LAYERS = 12;

/** The libraries can take quadratic time, so they get a long text in pieces of this length. */
const PIECE_LENGTH = 300;
const PIECE = new RegExp(`.{1,${PIECE_LENGTH}}(?= |$)|.{1,${PIECE_LENGTH}}`, "gsu");

/** How many columns a text takes on the screen. */
function widthOf(text: string): number {
  return (text.match(PIECE) ?? []).reduce((width, piece) => width + textWidth(piece), 0);
}

/** Lines of at most `width` columns. A longer word stays whole, unless `hard` is set. */
export function wrap(text: string, width: number, hard = false): string[] {
  const safe = printable(text);
  if (widthOf(safe) <= width) return [safe];
  const lines: string[] = [];
  for (const piece of safe.match(PIECE) ?? []) {
    const unfinished = lines.length > 0 && lines[lines.length - 1].length <= PIECE_LENGTH;
    const start = unfinished ? lines.pop() : "";
    lines.push(...wrapAnsi(start + piece, width, { hard }).split("\n"));
  }
  return lines;
}

/** Wraps text to the screen after `lead`, and lines the rest up beneath its first word. */
export function paragraph(text: string, lead = ""): string {
  const start = printable(lead);
  const indent = widthOf(start);
  return start + wrap(text, WIDTH - indent).join(`\n${" ".repeat(indent)}`);
}

function padding(text: string, width: number): string {
  return " ".repeat(width - widthOf(text));
}

/** Paragraphs that hang from aligned terms. */
export function definitions(entries: readonly Definition[]): string {
  const terms = entries.map(([term]) => printable(term));
  const width = Math.max(...terms.map(widthOf)) + 2;
  return terms.map((term, i) => paragraph(entries[i][1], term + padding(term, width))).join("\n");
}

/** Aligned columns. `align` has an `l` or an `r` for each. */
export function textTable(rows: readonly (readonly string[])[], align: string): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = [...align].map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column])), 0),
  );
  const pad = (cell: string, column: number) => {
    if (align[column] === "r") return padding(cell, widths[column]) + cell;
    return column === align.length - 1 ? cell : cell + padding(cell, widths[column]);
  };
  return cells.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

/** The blocks that are present, with an empty line between them. */
export function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
