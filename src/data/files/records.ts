import { isRecord } from "../../formats/json.js";
import { mapInStage } from "../../task.js";
import { nameKey } from "../columns/names.js";
import type { TableOptions } from "../options.js";
import {
  checkLimit,
  checkSize,
  type Entry,
  locate,
  quote,
  rowError,
  type Table,
} from "../table.js";

/** Whether a value is an object with named fields. A `Date` is a single cell. */
export function hasFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Date);
}

/** Objects as rows, with nested fields named by their path. A string is a row with one text. */
export function recordTable(
  source: string,
  records: readonly unknown[],
  { listColumn, ...task }: TableOptions,
  placeOf = (index: number) => `item ${index + 1}`,
): Table {
  checkLimit(source, "rows", records.length);
  const columnOf = columnNamer();
  const columns = new Set<string>();

  function addField(entry: Entry, path: string, value: unknown, depth: number): void {
    if (hasFields(value) || (Array.isArray(value) && value.some(hasFields))) {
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
    entry.cells.set(column, cellOf(value));
    columns.add(column);
    checkSize(source, records.length, columns.size);
  }

  const entries = mapInStage(task, "Collecting rows", records, (given, index) => {
    const record = listColumn && Array.isArray(given) ? { [listColumn]: given } : given;
    const entry: Entry = { source, place: placeOf(index), cells: new Map() };
    if (typeof record !== "string" && !hasFields(record)) {
      const found = Array.isArray(record) ? "a list" : String(record);
      throw rowError(entry, `expected a text or an object with named fields, but got ${found}.`);
    }
    addField(entry, "", typeof record === "string" ? { text: record } : record, 1);
    return entry;
  });
  return { source, columns: [...columns], entries, warnings: [] };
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
