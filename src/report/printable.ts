import { UNPRINTABLE } from "../wording/format.js";

const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function spellOut(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return SHORT_ESCAPES[character] ?? `\\u${code.toString(16).padStart(4, "0")}`;
}

/** One line of text in which anything that a terminal or an XML parser would act on is spelled out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, spellOut);
}

/** As `printable`, but line breaks and tabs stay. */
export function printableLines(text: string): string {
  return text.replace(UNPRINTABLE, (found) => (found in SHORT_ESCAPES ? found : spellOut(found)));
}

/** At most `length` characters, ending in "..." when some were left out. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const characters = [...text];
  return characters.length <= length ? text : `${characters.slice(0, length - 3).join("")}...`;
}

/** Keeps line feeds alone. A carriage return is spelled out, since it could hide a line's start. */
export function terminalText(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
