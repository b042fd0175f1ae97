import { checkLimit } from "../limits.js";
import { quote, rowError } from "../table.js";
import { lineAt } from "./lines.js";

/** An array or object that is not yet closed. */
interface Open {
  items: number;
  keys?: Set<string>;
}

/**
 * Checks what JSON.parse does not: the limits, before it can run out of memory, and repeated keys,
 * of which it keeps the last. Two rows that have run together would lose one without a word.
 */
export function checkJson(source: string, text: string): void {
  const open: Open[] = [];
  let cells = 0;
  let stringStart = 0;
  let stringEnd = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      stringStart = at + 1;
      stringEnd = closingQuote(text, stringStart);
      // A string that runs past its line is broken, and JSON.parse says where.
      if (text[stringEnd] !== '"') return;
      at = stringEnd;
    } else if (character === "[" || character === "{") {
      open.push({ items: 1, keys: character === "{" ? new Set() : undefined });
      checkLimit(source, "levels of nesting", open.length);
      checkLimit(source, "cells", ++cells);
    } else if (character === "]" || character === "}") {
      open.pop();
    } else if (character === "," && open.length > 0) {
      checkLimit(source, "rows", ++open[open.length - 1].items);
      checkLimit(source, "cells", ++cells);
    } else if (character === ":") {
      // A colon that does not follow a string is broken too.
      if (text.slice(stringEnd + 1, at).trim() !== "") return;
      const keys = open.at(-1)?.keys;
      const key = text.slice(stringStart, stringEnd);
      if (keys?.has(key)) {
        const place = lineAt(text, at);
        throw rowError({ source, place }, `an object has ${quote(key)} twice. Keep one.`);
      }
      keys?.add(key);
    }
  }
}

function closingQuote(text: string, start: number): number {
  let at = start;
  while (at < text.length && text[at] !== '"' && text[at] !== "\n") {
    at += text[at] === "\\" ? 2 : 1;
  }
  return at;
}
