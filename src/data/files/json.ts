import { mapInStage, startStage } from "../../task.js";
import { type NameCounter, nameCounter } from "../columns/names.js";
import { holdsOnlyTurns, roleOf } from "../conversations/cells.js";
import type { TableOptions } from "../options.js";
import type { Table } from "../table.js";
import { filledLines } from "./grid.js";
import { jsonParser } from "./json-parse.js";
import { type Part, readPart } from "./parts.js";
import { hasFields, recordTable } from "./records.js";

/** A list of rows, an object that wraps one, or JSON Lines. */
export function jsonTable(source: string, text: string, options: TableOptions): Table {
  const stage = `Reading ${source}`;
  if (isJsonLines(source, text.trimStart())) {
    const lines = filledLines(source, text);
    const parse = jsonParser(source);
    const records = mapInStage(options, stage, lines, ({ place, line }) => parse(line, place));
    return recordTable(source, records, options, (index) => lines[index].place);
  }
  const value = jsonParser(source, startStage(options, stage, text.length))(text);
  if (Array.isArray(value)) {
    // Turns that all have one role are more likely a list of prompts.
    const isConversation = holdsOnlyTurns(value) && new Set(value.map(roleOf)).size > 1;
    return recordTable(source, isConversation ? [value] : value, options);
  }

  const countNames = nameCounter(options);
  const lists = findLists(value, "");
  const listsOfRows = lists.filter(([, items]) => items.some(hasFields));
  const isOneRow =
    hasFields(value) &&
    listsOfRows.length === 0 &&
    (countFields(value, countNames) > 1 || Object.values(value).some(holdsOnlyTurns));
  // Fields beside a list of bare lists apply to all of them, as a topic does to its pairs.
  const isOneCell = options.listColumn && lists.length === 1 && lists[0][1].some(Array.isArray);
  if (lists.length === 0 || isOneRow || isOneCell) return recordTable(source, [value], options);

  const parts = lists.map(
    ([name, items]): Part => ({
      name,
      names: hasFields(items[0]) ? 1 + countNames(Object.keys(items[0])) : 0,
      read: () => recordTable(source, items, options),
    }),
  );
  return readPart(source, "list", parts, options.sheet);
}

/** Fields that name a role and hold one value, as a row's do and a wrapper's do not. */
function countFields(record: Record<string, unknown>, countNames: NameCounter): number {
  return countNames(Object.keys(record).filter((key) => typeof record[key] !== "object"));
}

function findLists(value: unknown, path: string): [string, unknown[]][] {
  if (holdsOnlyTurns(value)) return [];
  if (Array.isArray(value)) return value.length > 0 ? [[path, value]] : [];
  if (!hasFields(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    findLists(inner, path === "" ? key : `${path}.${key}`),
  );
}

/** Named so, or starting with two lines that each open an object or a list. */
function isJsonLines(source: string, text: string): boolean {
  if (text.startsWith("[")) return /^\[[^\r\n]*\][ \t]*[\r\n]\s*[[{"]/.test(text);
  return /\.(jsonl|ndjson)$/i.test(source) || /^\{[^\r\n]*\}[ \t]*[\r\n]\s*\{/.test(text);
}
