import { checkLimit } from "../limits.js";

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
