import { InputError } from "../errors.js";
import type { Dataset, Decoy, Row } from "./dataset.js";
import { designOf, groupColumn, groupOf } from "./groups.js";
import { columnLabelling, type Labelling } from "./labels.js";
import type { RecordOptions } from "./options.js";
import { entryId, idIssuer, pairText, promptText } from "./prompts.js";
import { type PairColumns, pairColumns, requiredColumn, roleColumn } from "./roles.js";
import { unifySpelling } from "./spelling.js";
import { cell, type Entry, groupBy, quote, quoteAll, rowError, type Table } from "./table.js";

/** A dataset, but for where it came from. */
export type Content = Omit<Dataset, "files">;

/** Gives a table's columns their roles. `byFile` labels a table that has a file for each class. */
export function buildDataset(table: Table, options: RecordOptions, byFile?: Labelling): Content {
  const pair = byFile ? undefined : pairColumns(table, options);
  return pair ? buildPairs(table, pair, options) : buildLabelled(table, options, byFile);
}

export function buildPairs(table: Table, columns: PairColumns, options: RecordOptions): Content {
  const pair = orient(columns, options.positiveLabel);
  const id = roleColumn(table, "id", options);
  const decoy = roleColumn(table, "decoy", options);
  const candidates = otherColumns(table, { ...pair, id, decoy });
  unifySpelling(table, candidates);
  const group = groupColumn(table, candidates, options);
  const roles = usedRoles({ ...pair, id, group, decoy });
  const others = otherColumns(table, roles);
  checkUniqueIds(table, id);

  const issue = idIssuer();
  const issuePair = idIssuer();
  const rows: Row[] = [];
  const decoys: Decoy[] = [];
  const identical: string[] = [];
  for (const [index, entry] of table.entries.entries()) {
    const pairId = issuePair(entryId(entry, id, "pair", index));
    const prompt = (column: string, name: string) => ({
      id: issue(`${pairId}/${name}`),
      text: pairText(entry, column, pair, options.keepWhitespace),
      group: group === undefined ? pairId : groupOf(entry, group),
    });
    const negative = prompt(pair.negative, pair.negative);
    const positive = prompt(pair.positive, pair.positive);
    const twins = group === undefined ? {} : { pair: pairId };
    rows.push({ ...negative, ...twins, label: 0, columns: cellsOf(entry, others) });
    rows.push({ ...positive, ...twins, label: 1, columns: cellsOf(entry, others) });
    if (negative.text === positive.text) identical.push(pairId);
    if (decoy !== undefined && cell(entry, decoy) !== "") decoys.push(prompt(decoy, "decoy"));
  }
  if (identical.length > 0) {
    table.warnings.push(`${table.source}: both texts are the same in ${quoteAll(identical, 5)}.`);
  }
  const labels = { negative: pair.negative, positive: pair.positive };
  return { design: "pairs", rows, decoys, labels, roles, warnings: table.warnings };
}

function buildLabelled(table: Table, options: RecordOptions, byFile?: Labelling): Content {
  const text = requiredColumn(table, "text", options);
  const labelling =
    byFile ??
    columnLabelling(table, requiredColumn(table, "label", options), options.positiveLabel);
  const { labels, labelOf, column: label } = labelling;
  if (text === label) throw new InputError(`--text and --label both name ${quote(text)}.`);
  const id = roleColumn(table, "id", options);
  const decoy = roleColumn(table, "decoy", options);
  const idIsGroup = id === roleColumn(table, "group", options);
  unifySpelling(table, otherColumns(table, { text, label, decoy, id: idIsGroup ? undefined : id }));
  // Files that each number their own rows share ids by chance.
  const isStacked = table.entries.some((entry) => entry.source !== table.source);
  const ownIds = isStacked && !idIsGroup ? id : undefined;
  const candidates = otherColumns(table, { text, label, decoy, ownIds });
  const group = groupColumn(table, candidates, options, labelOf);
  const roles = usedRoles({ text, label, id, group, decoy });
  const others = otherColumns(table, roles);

  const { prompts, decoys } = singlePrompts(table, { text, id, decoy }, options.keepWhitespace);
  const rows = table.entries.map(
    (entry, index): Row => ({
      ...prompts[index],
      label: labelOf(entry),
      group: group === undefined ? prompts[index].id : groupOf(entry, group),
      columns: cellsOf(entry, others),
    }),
  );
  return {
    design: designOf(rows, table),
    rows,
    decoys: decoys.map(({ row, ...prompt }) => ({ ...prompt, group: rows[row].group })),
    labels,
    roles,
    warnings: table.warnings,
  };
}

/** The prompts of a table with one a row, and its decoys with the index of their row. */
export function singlePrompts(
  table: Table,
  columns: { text: string; id?: string; decoy?: string },
  keepWhitespace?: boolean,
) {
  const issue = idIssuer();
  const prompts = table.entries.map((entry, index) => ({
    id: issue(entryId(entry, columns.id, "prompt", index)),
    text: promptText(entry, columns.text, keepWhitespace),
  }));

  // A join gives a decoy to every row that has its id.
  const seen = new Set<string>();
  const decoys = table.entries.flatMap((entry, row) => {
    if (columns.decoy === undefined || cell(entry, columns.decoy) === "") return [];
    const text = promptText(entry, columns.decoy, keepWhitespace);
    const owner = entryId(entry, columns.id, "prompt", row);
    const key = JSON.stringify([owner, text]);
    if (seen.has(key)) return [];
    seen.add(key);
    return [{ id: issue(`${owner}/decoy`), text, row }];
  });
  return { prompts, decoys };
}

/** A pair's labels are its columns' names, so either can be the positive label. */
function orient(pair: PairColumns, positiveLabel: RecordOptions["positiveLabel"]): PairColumns {
  const wanted = String(positiveLabel ?? pair.positive).toLowerCase();
  if (wanted === pair.positive.toLowerCase()) return pair;
  if (wanted === pair.negative.toLowerCase()) {
    return { ...pair, negative: pair.positive, positive: pair.negative };
  }
  const names = quoteAll([pair.negative, pair.positive]);
  throw new InputError(`For these pairs, --positive-label must be one of ${names}.`);
}

function checkUniqueIds(table: Table, column: string | undefined): void {
  if (column === undefined) return;
  const named = table.entries.filter((entry) => cell(entry, column) !== "");
  const byId = groupBy(named, (entry) => `${entry.source}\n${cell(entry, column)}`);
  for (const [first, second] of byId.values()) {
    if (second === undefined) continue;
    throw rowError(
      second,
      `the id ${quote(cell(second, column))} is also in ${first.place}. Give each pair its own, ` +
        `or pass --id none --group ${quote(column)} if such pairs belong together.`,
    );
  }
}

export function usedRoles(roles: Record<string, string | undefined>): Record<string, string> {
  const used = Object.entries(roles).filter(
    (role): role is [string, string] => role[1] !== undefined,
  );
  return Object.fromEntries(used);
}

function otherColumns(table: Table, roles: Record<string, string | undefined>): string[] {
  const used = Object.values(roles);
  return table.columns.filter((column) => !used.includes(column));
}

function cellsOf(entry: Entry, columns: readonly string[]): Record<string, string> {
  return Object.fromEntries(columns.map((column) => [column, cell(entry, column)]));
}
