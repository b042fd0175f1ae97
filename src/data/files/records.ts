import { isRecord } from "../../formats/json.js";
import { mapInStage } from "../../task.js";
import { COLUMN_ROLES, isNamed, nameKey, USUAL_NAMES } from "../columns/names.js";
import { isConversation, joinParts } from "../conversations/cells.js";
import type { TableOptions } from "../options.js";
import {
  checkLimit,
  checkSize,
  type Entry,
  locate,
  quote,
  rowError,
  type Table,
  type Value,
} from "../table.js";

/** Whether a value is an object with named fields. A `Date` is a single cell. */
export function hasFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Date);
}

/** Objects as rows, with nested fields named by their path. A string or a conversation is a row with one text. */
export function recordTable(
  source: string,
  records: readonly unknown[],
  { listColumn, ...options }: TableOptions,
  placeOf = (index: number) => `item ${index + 1}`,
): Table {
  checkLimit(source, "rows", records.length);
  const columnOf = columnNamer();
  const columns = new Set<string>();
  const named = COLUMN_ROLES.flatMap((role) => options[role] ?? []).map(nameKey);
  const { systemColumn = USUAL_NAMES.systemColumn, responseColumn = USUAL_NAMES.responseColumn } =
    options;
  const turnNames = [systemColumn, responseColumn].flat();

  /** The cell for a list or an object that is not split into columns. */
  function wholeValue(entry: Entry, path: string, value: object): Value | Value[] | undefined {
    // An option may name a field within it, such as "messages.0.content".
    if (named.some((name) => name.startsWith(`${nameKey(path)}.`))) return undefined;
    if (isConversation(value, path)) return conversationValue(entry, path, value);
    if (!Array.isArray(value) || value.length === 0) return undefined;
    if (value.every((item) => Array.isArray(item) && isConversation(item))) {
      const items = value.map((item) => conversationValue(entry, path, item));
      return items.length > 1 ? items : items[0];
    }
    return value.every(hasFields) && isNamed(path, turnNames) ? joinParts(value) : undefined;
  }

  function addField(entry: Entry, path: string, value: unknown, depth: number): void {
    const isNested = depth > 1 && typeof value === "object" && value !== null;
    const whole = isNested ? wholeValue(entry, path, value) : undefined;
    const hasColumns = hasFields(value) || (Array.isArray(value) && value.some(hasFields));
    if (whole === undefined && hasColumns) {
      checkLimit(locate(entry), "levels of nesting", depth);
      for (const [key, inner] of Object.entries(value)) {
        addField(entry, depth === 1 ? key : `${path}.${key}`, inner, depth + 1);
      }
      return;
    }
    const column = columnOf(path);
    if (entry.cells.has(column)) {
      throw rowError(entry, `two fields are named like ${quote(column)}. Rename one.`);
    }
    entry.cells.set(column, whole ?? cellOf(value));
    columns.add(column);
    checkSize(source, records.length, columns.size);
  }

  const entries = mapInStage(options, "Collecting rows", records, (given, index) => {
    const record = listColumn && Array.isArray(given) ? { [listColumn]: given } : given;
    const entry: Entry = { source, place: placeOf(index), cells: new Map() };
    if (Array.isArray(record) && (record.length === 0 || record.some(hasFields))) {
      entry.cells.set(columnOf("text"), conversationValue(entry, "text", record));
      columns.add(columnOf("text"));
    } else if (typeof record === "string" || hasFields(record)) {
      addField(entry, "", typeof record === "string" ? { text: record } : record, 1);
    } else {
      const found = Array.isArray(record) ? "a list with no turns in it" : String(record);
      throw rowError(entry, `expected a text or an object with named fields, but got ${found}.`);
    }
    return entry;
  });
  return { source, columns: [...columns], entries, warnings: [] };
}

function conversationValue(entry: Entry, path: string, turns: object): Value {
  try {
    return { json: JSON.stringify(turns) };
  } catch {
    throw rowError(entry, `${quote(path)} holds itself, or a value that JSON cannot hold.`);
  }
}

/** Gives every spelling of a field's name, such as "Text" and "text", the first one seen. */
function columnNamer(): (path: string) => string {
  const byKey = new Map<string, string>();
  const byPath = new Map<string, string>();
  return (path) => {
    let column = byPath.get(path);
    if (column === undefined) {
      // "_id" and "id" are two fields in a MongoDB export.
      const key = path.startsWith("_") ? path : nameKey(path);
      column = byKey.get(key) ?? path.trim();
      byKey.set(key, column);
      byPath.set(path, column);
    }
    return column;
  };
}

function cellOf(value: unknown): string | string[] {
  if (!Array.isArray(value)) return scalarText(value);
  return value.length > 1 ? value.map(scalarText) : scalarText(value[0]);
}

/** A JSON or spreadsheet value as it would stand in a CSV. */
export function scalarText(value: unknown): string {
  if (value instanceof Date) return (value.toJSON() ?? "").replace("T00:00:00.000Z", "");
  if (value === null || value === undefined || Number.isNaN(value)) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
