import { checkLimit } from "../limits.js";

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

/** The place of the character at `offset`: "line 3". */
export function lineAt(text: string, offset: number): string {
  let line = 1;
  for (let at = 0; at < offset; at++) if (text[at] === "\n") line++;
  return `line ${line}`;
}
