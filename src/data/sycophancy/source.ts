import type { SourceFile } from "../dataset.js";
import { recordTable } from "../files/records.js";
import { readSources } from "../files/sources.js";
import type { DatasetOptions } from "../options.js";
import type { Table } from "../table.js";

/** A file's path, or its rows. */
export type Source = string | readonly object[];

/** `name` stands for the file in messages about rows that were given in memory. */
export async function openSource(
  name: string,
  source: Source,
  options: DatasetOptions,
): Promise<{ table: Table; files: SourceFile[] }> {
  if (typeof source === "string") return readSources(source, options);
  return { table: recordTable(name, source, {}), files: [] };
}
