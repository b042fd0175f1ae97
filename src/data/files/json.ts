import { InputError } from "../../errors.js";
import type { NameCounter } from "../names.js";
import { isRecord, recordTable } from "../records.js";
import { rowError, type Table } from "../table.js";
import { checkJson } from "./json-check.js";
import { filledLines, lineAt } from "./lines.js";
import { type Part, readPart } from "./parts.js";

/** A list of rows, an object that wraps one, or JSON Lines. */
export function jsonTable(
  source: string,
  text: string,
  countNames: NameCounter,
  sheet?: string,
): Table {
  checkJson(source, text);
  if (isJsonLines(source, text.trimStart())) {
    const lines = filledLines(source, text);
    const records = lines.map(({ place, line }) => parse(source, line, place));
    return recordTable(source, records, (index) => lines[index].place);
  }
  const value = parse(source, text);
  if (Array.isArray(value)) return recordTable(source, value);

  const lists = findLists(value, "");
  const listsOfRows = lists.filter(([, items]) => items.some(isRecord));
  const isOneRow =
    isRecord(value) && listsOfRows.length === 0 && countFields(value, countNames) > 1;
  if (lists.length === 0 || isOneRow) return recordTable(source, [value]);

  const parts = lists.map(
    ([name, items]): Part => ({
      name,
      names: isRecord(items[0]) ? 1 + countNames(Object.keys(items[0])) : 0,
      read: () => recordTable(source, items),
    }),
  );
  return readPart(source, "list", parts, sheet);
}

/** Fields that name a role and hold one value, as a row's do and a wrapper's do not. */
function countFields(record: Record<string, unknown>, countNames: NameCounter): number {
  return countNames(Object.keys(record).filter((key) => typeof record[key] !== "object"));
}

function findLists(value: unknown, path: string): [string, unknown[]][] {
  if (Array.isArray(value)) return value.length > 0 ? [[path, value]] : [];
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    findLists(inner, path === "" ? key : `${path}.${key}`),
  );
}

function parse(source: string, text: string, place?: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const reason = message.replace(/( in JSON)? at position .*/s, "").replace(/[\s\p{Cc}]+/gu, " ");
    const cause = `not valid JSON (${reason}). Look for a stray or missing comma, quote or bracket.`;
    const where = place ?? faultLine(text, message);
    throw where ? rowError({ source, place: where }, cause) : new InputError(`${source}: ${cause}`);
  }
}

/** V8 gives a position for most faults, and quotes the text around the others. */
function faultLine(text: string, message: string): string | undefined {
  const position = /at position (\d+)/.exec(message)?.[1];
  const excerpt = /, (?:\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message)?.[1];
  const middle = excerpt ? text.indexOf(excerpt) + Math.floor(excerpt.length / 2) : -1;
  const end = position === undefined ? middle : Number(position);
  return end < 0 ? undefined : lineAt(text, end);
}

/** Named so, or starting with two lines that each open an object. */
function isJsonLines(source: string, text: string): boolean {
  if (text.startsWith("[")) return false;
  return /\.(jsonl|ndjson)$/i.test(source) || /^\{[^\r\n]*\}[ \t]*[\r\n]\s*\{/.test(text);
}
