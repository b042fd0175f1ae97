import { mapInStage, type Task } from "../../task.js";
import { cell, quote, type Table } from "../table.js";

/** "1,000" is left alone, and so is "1.10", which as an id is not "1.1". */
const WHOLE_NUMBER = /^([+-]?\d{1,40})(?:[.,](?!000$)0+)?$/;

/** What "7", "07" and "7.0" have in common. Any other value is itself. */
export function numberKey(value: string): string {
  const digits = WHOLE_NUMBER.exec(value)?.[1];
  return digits === undefined ? value : String(BigInt(digits));
}

/** Whether a number is too large to keep all the digits that were written. */
export function isLongNumber(value: number): boolean {
  return Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** What "Café", "café." and a café with a separate accent have in common, or "1" and "1.0". */
export function spellingKey(value: string): string {
  const plain = value.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  return numberKey(plain.endsWith(".") ? plain.replace(/(?<=\p{L})\.$/u, "") : plain);
}

/** Replaces each value by its first spelling, so that a group or topic does not split in two. */
export function unifySpelling(
  table: Table,
  columns: readonly string[],
  task: Task,
  keyOf = spellingKey,
): void {
  const unify = (column: string) => unifyColumn(table, column, keyOf);
  mapInStage(task, "Comparing spellings", columns, unify, table.entries.length);
}

function unifyColumn(table: Table, column: string, keyOf: (value: string) => string): void {
  const spellings = new Map<string, string>();
  let example: string | undefined;
  for (const entry of table.entries) {
    const value = cell(entry, column);
    const key = keyOf(value);
    const first = spellings.get(key);
    if (first === undefined) spellings.set(key, value);
    if (first === undefined || first === value) continue;
    entry.cells.set(column, first);
    entry.written = { [column]: value, ...entry.written };
    example ??= `${quote(value)} is read as ${quote(first)}`;
  }
  if (example === undefined) return;
  table.warnings.push(
    `${table.source}: values of ${quote(column)} that are spelled alike count as one: ${example}.`,
  );
}
