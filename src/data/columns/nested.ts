// A prompt may be spread over columns that start alike: "positive.prompt" and "positive.response",
// or "positive_prompt" and "positive_response".

import type { Table } from "../table.js";
import { nameKey, USUAL_NAMES } from "./names.js";

const PROMPT_FIELDS = [...USUAL_NAMES.conversation, ...USUAL_NAMES.text, "response"];

/** The table, with a column for each JSON object that holds a prompt: "positive". */
export function withParents(table: Table): Table {
  const columns = table.columns.flatMap((column) => {
    const dot = column.lastIndexOf(".");
    const holdsPrompt = dot > 0 && PROMPT_FIELDS.includes(nameKey(column.slice(dot + 1)));
    return holdsPrompt ? [column.slice(0, dot), column] : [column];
  });
  return { ...table, columns: [...new Set(columns)] };
}

/** The first column that is named `prefix` and then one of `names`. */
export function fieldOf({ columns }: Table, prefix: string, names: readonly string[]) {
  const keys = columns.map(nameKey);
  return names.map((name) => columns[keys.indexOf(nameKey(prefix + name))]).find(Boolean);
}

/** The columns of one side of a pair, which is a column or an object that holds a prompt. */
export function ownColumns(
  table: Table,
  name: string,
): { text: string; system?: string; response?: string } {
  const isColumn = table.columns.includes(name);
  const text = isColumn ? name : (fieldOf(table, `${name}.`, PROMPT_FIELDS) ?? name);
  const prefix = isColumn ? /^(.+)prompt$/.exec(nameKey(name))?.[1] : `${name}.`;
  if (prefix === undefined) return { text };
  const response = fieldOf(table, prefix, USUAL_NAMES.responseColumn);
  const system = fieldOf(table, prefix, USUAL_NAMES.systemColumn);
  return { text, system, response: response === text ? undefined : response };
}
