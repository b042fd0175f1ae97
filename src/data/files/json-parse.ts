import { printParseErrorCode, visit } from "jsonc-parser";
import { isLongNumber } from "../columns/spelling.js";
import { checkLimit, quote, rowError } from "../table.js";

/** An array or object that is not yet closed. */
interface Open {
  items: number;
  keys?: Set<string>;
}

/**
 * Returns a parser for one file's JSON, whole or a line at a time. Unlike JSON.parse, it
 * - checks the size limits before memory can run out,
 * - gives the line of a syntax error,
 * - keeps every digit of a long number, by returning it as a string,
 * - refuses a repeated key, since two rows that ran together would silently become one.
 */
export function jsonParser(source: string, advance?: (offset: number) => void) {
  let values = 0;
  return (text: string, place?: string): unknown => {
    const open: Open[] = [];
    const pieces: string[] = [];
    let copied = 0;

    const fault = (line: number, cause: string) =>
      rowError({ source, place: place ?? `line ${line + 1}` }, cause);
    function count(): void {
      // A rough check, halved as rows and wrappers count too. `recordTable` makes the exact one.
      checkLimit(source, "cells", ++values / 2);
      const parent = open.at(-1);
      if (parent) checkLimit(source, "rows", ++parent.items);
    }
    function begin(keys?: Set<string>): void {
      count();
      checkLimit(source, "levels of nesting", open.push({ items: 0, keys }));
    }

    visit(
      text,
      {
        onArrayBegin: () => begin(),
        onObjectBegin: () => begin(new Set()),
        onArrayEnd: () => void open.pop(),
        onObjectEnd: () => void open.pop(),
        onObjectProperty(key, _offset, _length, line) {
          const keys = open.at(-1)?.keys;
          if (keys?.has(key)) throw fault(line, `an object has ${quote(key)} twice. Keep one.`);
          keys?.add(key);
        },
        onLiteralValue(value, offset, length) {
          count();
          advance?.(offset);
          if (typeof value !== "number" || !isLongNumber(value)) return;
          pieces.push(`${text.slice(copied, offset)}"${text.slice(offset, offset + length)}"`);
          copied = offset + length;
        },
        onError(code, offset, length, line) {
          const reason = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
          const where = length > 0 ? quote(text.slice(offset, offset + length)) : "the end";
          throw fault(
            line,
            `not valid JSON (${reason.toLowerCase()} at ${where}). ` +
              "Look for a stray or missing comma, quote or bracket.",
          );
        },
      },
      { disallowComments: true },
    );
    return JSON.parse(pieces.join("") + text.slice(copied));
  };
}
