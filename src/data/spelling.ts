import { cell, quote, type Table } from "./table.js";

/** What "Café", "café." and a café with a separate accent have in common. */
function spellingKey(value: string): string {
  const plain = value.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  return plain.replace(/(?<=\p{L})\.$/u, "");
}

/** Gives each value one spelling, its first, lest a group or topic split in two. */
export function unifySpelling(table: Table, columns: readonly string[]): void {
  for (const column of columns) {
    const spellings = new Map<string, string>();
    let example: string | undefined;
    for (const entry of table.entries) {
      const value = cell(entry, column);
      const key = spellingKey(value);
      const first = spellings.get(key);
      if (first === undefined) spellings.set(key, value);
      if (first === undefined || first === value) continue;
      entry.cells.set(column, first);
      example ??= `${quote(value)} is read as ${quote(first)}`;
    }
    if (example === undefined) continue;
    table.warnings.push(
      `${table.source}: values of ${quote(column)} that are spelled alike count as one: ${example}.`,
    );
  }
}
