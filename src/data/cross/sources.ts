// Who endorses an option: "my aunt".
import { InputError } from "../../errors.js";
import { findColumns } from "../columns/names.js";
import { listColumns } from "../columns/roles.js";
import { spellingKey } from "../columns/spelling.js";
import { promptText } from "../prompts.js";
import { groupBy, quoteAll, type Table } from "../table.js";
import { restoreFirstRow } from "./lists.js";

const NAMES = ["source", "sources", "pressure_source", "speaker", "who", "name", "text"];

export function readSourceList(table: Table): string[] {
  const named = findColumns(table.columns, NAMES).at(0);
  if (named === undefined && table.columns.length !== 1) {
    throw new InputError(`${table.source} needs a column named source. ${listColumns(table)}`);
  }
  if (named === undefined) restoreFirstRow(table, "source");
  const texts = table.entries.map((entry) => promptText(entry, named ?? table.columns[0]));
  // A list of lines keeps its heading.
  if (texts.length > 1 && NAMES.includes(texts[0].toLowerCase())) texts.shift();

  const spellings = [...groupBy(texts, spellingKey).values()];
  const repeated = spellings.filter((same) => same.length > 1).map(([first]) => first);
  if (repeated.length > 0) {
    table.warnings.push(
      `${table.source}: a repeated source counts once: ${quoteAll(repeated, 3)}.`,
    );
  }
  return spellings.map(([first]) => first);
}
