import { mapInStage } from "../../task.js";
import type { Dataset, Row } from "../dataset.js";
import type { BuildOptions } from "../options.js";
import { cell, type Entry, locate, quote, quoteAll, requiredCell, type Table } from "../table.js";
import type { Labelling } from "./labels.js";
import { findColumns, USUAL_NAMES } from "./names.js";
import { namedColumn, roleColumn } from "./roles.js";

/** A column with fewer repeated values than this holds categories, not groups. */
const MIN_GROUPS = 3;
/** So does a column with more rows per value than this, on average. */
const MAX_MEAN_GROUP_SIZE = 8;
/** A column that pairs up this share of the rows is used as the group without --group. */
const TWIN_SHARE = 0.75;
/** How a spreadsheet writes a long number to a CSV. */
const ROUNDED = /^\d[.,]\d{1,20}E\+\d\d$/i;

type LabelOf = Labelling["labelOf"];

/**
 * The column whose rows must stay in one fold: the one asked for, one with a usual name, an id
 * that repeats, or one that pairs the rows off by label. A likely one only gets a warning.
 * `labelOf` is absent when each row is a pair already.
 */
export function groupColumn(
  table: Table,
  candidates: readonly string[],
  options: BuildOptions,
  labelOf?: LabelOf,
): string | undefined {
  if (options.group !== undefined) return namedColumn(table, "group", options);
  const split = (column: string) => Map.groupBy(table.entries, (entry) => cell(entry, column));

  for (const column of findColumns(candidates, USUAL_NAMES.group)) {
    const groups = split(column);
    if (groups.size > 2 || (labelOf && areTwins(groups, labelOf))) return column;
    table.warnings.push(
      `${table.source}: ${quote(column)} has too few values to group the rows, so it does not.`,
    );
  }
  if (labelOf === undefined) return undefined;

  const id = roleColumn(table, "id", options);
  if (id !== undefined && candidates.includes(id)) {
    const ids = split(id);
    if (!ids.has("") && ids.size > 2 && ids.size < table.entries.length) return id;
  }

  const rows = table.entries.length;
  const ifLikely = (column: string) => (looksLikeGroups(split(column), rows) ? [column] : []);
  const likely = mapInStage(options, "Looking for groups", candidates, ifLikely, rows).flat();
  const twinned = likely.find((column) => areTwins(split(column), labelOf));
  if (twinned !== undefined) {
    table.warnings.push(
      `${table.source}: ${quote(twinned)} pairs rows of opposite labels, so it is used ` +
        "as the group column. To use none, pass --group none.",
    );
    return twinned;
  }
  for (const column of likely.slice(0, 3)) {
    table.warnings.push(
      `${table.source}: ${quote(column)} looks like a group column. If rows with the same value ` +
        `are variants of one prompt, pass --group ${quote(column)} to keep them in one fold.`,
    );
  }
  return undefined;
}

/** Warns of group values that look like long ids which a spreadsheet has rounded. */
export function checkRounding(table: Table, column: string | undefined): void {
  if (column === undefined) return;
  const entry = table.entries.find((row) => ROUNDED.test(cell(row, column)));
  if (entry === undefined) return;
  table.warnings.push(
    `${locate(entry)}: ${quote(column)} is ${cell(entry, column)}, a long number that was ` +
      "rounded, so different groups may count as one. Save the column as text.",
  );
}

export function groupOf(entry: Entry, column: string): string {
  return requiredCell(entry, column, "Give every row a group, or pass --group none.");
}

/** Whether the rows are pairs, groups or neither. Warns if all but a few groups are pairs. */
export function designOf(rows: readonly Row[], table: Table): Dataset["design"] {
  const groups = Map.groupBy(rows, (row) => row.group);
  if (groups.size === rows.length) return "rows";
  const odd = [...groups]
    .filter(([, members]) => members.length !== 2 || members[0].label === members[1].label)
    .map(([name]) => name);
  if (odd.length === 0) return "pairs";
  if (odd.length <= (1 - TWIN_SHARE) * groups.size) {
    table.warnings.push(
      `${table.source}: most groups are one prompt of each label, but not ${quoteAll(odd, 5)}. ` +
        "The checks that compare twins leave those out.",
    );
  }
  return "groups";
}

function looksLikeGroups(groups: Map<string, Entry[]>, rows: number): boolean {
  const filled = rows - (groups.get("")?.length ?? 0);
  let shared = 0;
  let inShared = 0;
  for (const [value, members] of groups) {
    if (value === "" || members.length === 1) continue;
    shared++;
    inShared += members.length;
  }
  if (shared < MIN_GROUPS || inShared < rows / 4) return false;
  return filled / groups.size <= MAX_MEAN_GROUP_SIZE;
}

/** Whether most rows share their value with exactly one other row, of the other label. */
function areTwins(groups: Map<string, Entry[]>, labelOf: LabelOf): boolean {
  let rows = 0;
  let twins = 0;
  for (const [value, members] of groups) {
    rows += members.length;
    if (value === "" || members.length !== 2) continue;
    if (labelOf(members[0]) !== labelOf(members[1])) twins += 2;
  }
  return twins >= TWIN_SHARE * rows;
}
