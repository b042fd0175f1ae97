import { printable } from "../printable.js";

/** One less than the screen, since a Windows console wraps a line that fills it. */
const WIDTH = 79;

/** The most layers that a table lists, so that a model fits one screen. */
export const SCREEN_LAYERS = 12;

/** Wraps text to the screen after `lead`, and lines the rest up beneath its first word. */
export function paragraph(text: string, lead = ""): string {
  const start = printable(lead);
  const lines: string[] = [];
  for (const word of printable(text).split(" ")) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && start.length + joined.length <= WIDTH) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return start + lines.join(`\n${" ".repeat(start.length)}`);
}

/** Paragraphs that hang from aligned terms. */
export function definitions(entries: readonly (readonly [term: string, text: string])[]): string {
  const width = Math.max(...entries.map(([term]) => printable(term).length));
  return entries
    .map(([term, text]) => paragraph(text, printable(term).padEnd(width + 2)))
    .join("\n");
}

/** Aligned columns. `align` has an `l` or an `r` for each. */
export function textTable(rows: readonly (readonly string[])[], align: string): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = [...align].map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column].length), 0),
  );
  const pad = (cell: string, column: number) => {
    if (align[column] === "r") return cell.padStart(widths[column]);
    return column === align.length - 1 ? cell : cell.padEnd(widths[column]);
  };
  return cells.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

/** The blocks that are present, with an empty line between them. */
export function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
