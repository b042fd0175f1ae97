import { InputError } from "../../errors.js";
import { findColumn, findColumns, nameKey, USUAL_NAMES } from "../columns/names.js";
import { listColumns } from "../columns/roles.js";
import { numberKey } from "../columns/spelling.js";
import type { ColumnOptions } from "../options.js";
import {
  cell,
  checkSize,
  type Entry,
  quote,
  quoteAll,
  requiredCell,
  rowError,
  type Table,
} from "../table.js";

/** The rows of several tables, in order. Columns whose names differ only in spelling become one. */
export function stack(tables: readonly Table[]): Table {
  if (tables.length === 1) return tables[0];
  const columns: string[] = [];
  for (const table of tables) {
    const earlier = new Map(columns.map((column) => [nameKey(column), column]));
    for (const column of [...table.columns]) {
      const name = earlier.get(nameKey(column));
      if (name === undefined) columns.push(column);
      else renameColumn(table, column, name);
    }
  }
  const source = tables.map((table) => table.source).join(" + ");
  const entries = tables.flatMap((table) => table.entries);
  checkSize(source, entries.length, columns.length);
  return { source, columns, entries, warnings: tables.flatMap((table) => table.warnings) };
}

export function renameColumn(table: Table, from: string, to: string): void {
  if (from === to) return;
  table.columns = table.columns
    .filter((name) => name !== to)
    .map((name) => (name === from ? to : name));
  for (const { cells } of table.entries) {
    cells.set(to, cells.get(from) ?? "");
    cells.delete(from);
  }
}

/** Adds the columns of `extra` to the rows of `table` that have the same id. */
export function join(table: Table, extra: Table, options: ColumnOptions): void {
  const [key, extraKey] = joinColumns(table, extra, options);
  const byId = indexById(extra, extraKey);
  const idOf = (entry: Entry) => numberKey(cell(entry, key));
  const ids = new Set(table.entries.map(idOf));
  const unknown = [...byId.keys()].filter((id) => !ids.has(id));
  const absent = [...ids].filter((id) => !byId.has(id));
  if (unknown.length === byId.size) {
    throw new InputError(
      `No id in ${extra.source} (${quoteAll(unknown, 3)}) is in ${table.source} ` +
        `(${quoteAll(absent, 3)}). --with joins rows whose ids are the same.`,
    );
  }

  const added = extra.columns.filter((name) => name !== extraKey);
  if (!extra.entries.some((entry) => added.some((column) => cell(entry, column) !== ""))) {
    table.warnings.push(`${extra.source} adds nothing, as it holds only ids.`);
  }
  for (const column of added) {
    const existing = table.columns.find((name) => nameKey(name) === nameKey(column));
    if (existing === undefined) table.columns.push(column);
    checkSize(table.source, table.entries.length, table.columns.length);
    for (const entry of table.entries) {
      const match = byId.get(idOf(entry));
      if (match) copyCell(match, column, entry, existing ?? column);
    }
  }

  table.warnings.push(...extra.warnings);
  if (unknown.length > 0) {
    const list = quoteAll(unknown, 5);
    table.warnings.push(`${extra.source}: not used, as ${table.source} has no such id: ${list}.`);
  }
  if (absent.length > 0) {
    table.warnings.push(`${extra.source} has no row for ${quoteAll(absent, 5)}.`);
  }
}

/** The id column of each table: one that they share, or else each one's own. */
function joinColumns(table: Table, extra: Table, options: ColumnOptions): [string, string] {
  const names = [options.id ?? [], USUAL_NAMES.id, USUAL_NAMES.group, options.group ?? []].flat();
  const shared = names.find((name) =>
    [table, extra].every(({ columns }) => findColumn(columns, name) !== undefined),
  );
  const idColumn = (side: Table) => {
    const [column] = findColumns(side.columns, shared === undefined ? names : [shared]);
    if (column !== undefined) return column;
    throw new InputError(
      `${side.source} has no id column, which --with needs to join rows. ${listColumns(side)} ` +
        "Add one, or name it with --id.",
    );
  };
  return [idColumn(table), idColumn(extra)];
}

function indexById(extra: Table, key: string): Map<string, Entry> {
  const byId = new Map<string, Entry>();
  for (const entry of extra.entries) {
    const id = requiredCell(entry, key, "Give the id of the row that this one belongs to.");
    const earlier = byId.get(numberKey(id));
    if (earlier)
      throw rowError(entry, `the id ${quote(id)} is also in ${earlier.place}. Keep one.`);
    byId.set(numberKey(id), entry);
  }
  return byId;
}

function copyCell(from: Entry, fromColumn: string, to: Entry, toColumn: string): void {
  const value = cell(from, fromColumn);
  const present = cell(to, toColumn);
  if (present === "") {
    to.cells.set(toColumn, from.cells.get(fromColumn) ?? "");
  } else if (value !== "" && numberKey(value) !== numberKey(present)) {
    throw rowError(
      from,
      `${quote(fromColumn)} is ${quote(value)}, but ${to.source} has ${quote(present)} in ` +
        `${to.place}. Rename one of the two columns.`,
    );
  }
}
