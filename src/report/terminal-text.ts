import { printable } from "./printable.js";

/** Keeps line feeds alone. A carriage return is spelled out, since it could hide a line's start. */
export function terminalText(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
