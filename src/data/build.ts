import { InputError } from "../errors.js";
import { mapInStage, startStage } from "../task.js";
import { checkRounding, designOf, groupColumn, groupOf } from "./columns/groups.js";
import { columnLabelling, type Labelling } from "./columns/labels.js";
import {
  inputColumn,
  type PairColumns,
  pairColumns,
  requiredColumn,
  roleColumn,
  twinOrder,
} from "./columns/roles.js";
import { numberKey, spellingKey, unifySpelling } from "./columns/spelling.js";
import type { Dataset, Decoy, Row } from "./dataset.js";
import type { BuildOptions } from "./options.js";
import { entryId, idIssuer, instructionText, pairText, promptText } from "./prompts.js";
import {
  cell,
  type Entry,
  groupBy,
  isFormulaError,
  locate,
  quote,
  quoteAll,
  rowError,
  type Table,
} from "./table.js";

/** A dataset without the list of its files. */
type Content = Omit<Dataset, "files">;

/** Gives a table's columns their roles. `byFile` labels a table that has a file for each class. */
export function buildDataset(table: Table, options: BuildOptions, byFile?: Labelling): Content {
  const pair = byFile ? undefined : pairColumns(table, options);
  return pair ? buildPairs(table, pair, options) : buildLabelled(table, options, byFile);
}

export function buildPairs(table: Table, columns: PairColumns, options: BuildOptions): Content {
  const pair = orient(columns, options.positiveLabel);
  const id = roleColumn(table, "id", options);
  const decoy = roleColumn(table, "decoy", options);
  const candidates = otherColumns(table, { ...pair, id, decoy });
  unifySpelling(table, candidates, options);
  const group = groupColumn(table, candidates, options);
  const roles = usedRoles({ ...pair, id, group, decoy });
  const others = keptColumns(table, roles);
  checkRounding(table, group);
  checkUniqueIds(table, id);

  const issue = idIssuer();
  const issuePair = idIssuer();
  const rows: Row[] = [];
  const decoys: Decoy[] = [];
  const identical: string[] = [];
  const order = twinOrder(table, pair);
  const advance = startStage(options, "Collecting prompts", table.entries.length);
  for (const [index, entry] of table.entries.entries()) {
    const pairId = issuePair(entryId(entry, id, "pair", index));
    const fold = group === undefined ? pairId : groupOf(entry, group);
    const idOf = (name: string) => issue(`${pairId}/${name}`);
    const textOf = (column: string) => pairText(entry, column, pair, options.keepWhitespace);
    const twins = order.map((column) => {
      // `pair` is assigned below, since an object built with a spread takes three times the memory.
      const row: Row = {
        id: idOf(column),
        text: textOf(column),
        label: column === pair.positive ? 1 : 0,
        group: fold,
        columns: cellsOf(entry, others),
      };
      if (group !== undefined) row.pair = pairId;
      if (entry.written) row.written = entry.written;
      return row;
    });
    rows.push(...twins);
    if (twins[0].text === twins[1].text) identical.push(pairId);
    if (decoy !== undefined && cell(entry, decoy) !== "") {
      decoys.push({ id: idOf("decoy"), text: textOf(decoy), group: fold, pair: twins[0].pair });
    }
    advance(index + 1);
  }
  if (identical.length > 0) {
    table.warnings.push(`${table.source}: both texts are the same in ${quoteAll(identical, 5)}.`);
  }
  const labels = { negative: pair.negative, positive: pair.positive };
  return { design: "pairs", rows, decoys, labels, roles, warnings: table.warnings };
}

function buildLabelled(table: Table, options: BuildOptions, byFile?: Labelling): Content {
  const text = requiredColumn(table, "text", options);
  const labelling =
    byFile ??
    columnLabelling(table, requiredColumn(table, "label", options), options.positiveLabel);
  const { labels, labelOf, column: label } = labelling;
  if (text === label) throw new InputError(`--text and --label both name ${quote(text)}.`);
  const id = roleColumn(table, "id", options);
  const decoy = roleColumn(table, "decoy", options);
  const input = inputColumn(table, text, options);
  // Before `unifySpelling` changes any value, so that the ids are those that `readPrompts` gives.
  const { prompts, decoys } = singlePrompts(table, { text, input, id, decoy }, options);

  const idIsGroup = id === roleColumn(table, "group", options);
  unifySpelling(table, otherColumns(table, { text, input, label, decoy, id }), options);
  // "a" and "A" are different ids, unless the id is also the group.
  if (id !== undefined) unifySpelling(table, [id], options, idIsGroup ? spellingKey : numberKey);
  // If each of several files numbers its own rows, a repeated id does not mean a group.
  const isStacked = table.entries.some((entry) => entry.source !== table.source);
  const ownIds = isStacked && !idIsGroup ? id : undefined;
  const candidates = otherColumns(table, { text, input, label, decoy, ownIds });
  const group = groupColumn(table, candidates, options, labelOf);
  const roles = usedRoles({ text, input, label, id, group, decoy });
  const others = keptColumns(table, roles);
  checkRounding(table, group);

  const rows = mapInStage(
    options,
    "Labelling prompts",
    table.entries,
    (entry, index): Row => ({
      id: prompts[index].id,
      text: prompts[index].text,
      label: labelOf(entry),
      group: group === undefined ? prompts[index].id : groupOf(entry, group),
      columns: cellsOf(entry, others),
    }),
  );
  for (const [index, { written }] of table.entries.entries()) {
    if (written) rows[index].written = written;
  }
  return {
    design: designOf(rows, table),
    rows,
    decoys: decoys.map(({ id, text, row }) => ({ id, text, group: rows[row].group })),
    labels,
    roles,
    warnings: table.warnings,
  };
}

/** The prompts of a table with one a row, and its decoys with the index of their row. */
export function singlePrompts(
  table: Table,
  columns: { text: string; input?: string; id?: string; decoy?: string },
  options: BuildOptions,
) {
  const { keepWhitespace } = options;
  const issue = idIssuer();
  const prompts = mapInStage(options, "Collecting prompts", table.entries, (entry, index) => ({
    id: issue(entryId(entry, columns.id, "prompt", index)),
    text: instructionText(entry, columns.text, columns.input, keepWhitespace),
  }));

  // A join copies a decoy to every row that has its id, so keep one of each.
  const seen = new Set<string>();
  const decoys = table.entries.flatMap((entry, row) => {
    if (columns.decoy === undefined || cell(entry, columns.decoy) === "") return [];
    const text = promptText(entry, columns.decoy, keepWhitespace);
    const owner = entryId(entry, columns.id, "prompt", row);
    const key = JSON.stringify([numberKey(owner), text]);
    if (seen.has(key)) return [];
    seen.add(key);
    return [{ id: issue(`${owner}/decoy`), text, row }];
  });
  return { prompts, decoys };
}

/** A pair's labels are its columns' names, so either can be the positive label. */
function orient(pair: PairColumns, positiveLabel: BuildOptions["positiveLabel"]): PairColumns {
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

/** The columns that have no role. Warns of a spreadsheet's error in any of them. */
function keptColumns(table: Table, roles: Record<string, string>): string[] {
  const columns = otherColumns(table, roles);
  for (const column of columns) {
    const entry = table.entries.find((row) => isFormulaError(cell(row, column)));
    if (entry === undefined) continue;
    table.warnings.push(
      `${locate(entry)}: ${quote(column)} is ${cell(entry, column)}, a spreadsheet's error. ` +
        "Such cells count as empty.",
    );
  }
  return columns;
}

function cellsOf(entry: Entry, columns: readonly string[]): Record<string, string> {
  const orEmpty = (value: string) => (isFormulaError(value) ? "" : value);
  return Object.fromEntries(columns.map((column) => [column, orEmpty(cell(entry, column))]));
}
