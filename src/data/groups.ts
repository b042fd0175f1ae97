import type { Labelling } from "./labels.js";
import { findColumns, USUAL_NAMES } from "./names.js";
import type { ColumnOptions } from "./options.js";
import { namedColumn } from "./roles.js";
import { cell, type Entry, groupBy, quote, requiredCell, type Table } from "./table.js";

/** A column with fewer values is a category, whatever its rows look like. */
const FEWEST_GROUPS = 4;
/** A column with more rows to a value, on average, is a category too. */
const LARGEST_LIKELY_GROUP = 8;

type LabelOf = Labelling["labelOf"];

/**
 * The column whose rows must stay in one fold: the one asked for, one with a usual name, or one
 * that pairs the rows off by label. A column that only might be one is pointed out.
 * `labelOf` is absent when each row is a pair already.
 */
export function groupColumn(
  table: Table,
  candidates: readonly string[],
  options: ColumnOptions,
  labelOf?: LabelOf,
): string | undefined {
  if (options.group !== undefined) return namedColumn(table, "group", options);
  const split = (column: string) => groupBy(table.entries, (entry) => cell(entry, column));

  for (const column of findColumns(candidates, USUAL_NAMES.group)) {
    const groups = split(column);
    if (groups.size > 2 || (labelOf && areTwins(groups, labelOf))) return column;
    table.warnings.push(
      `${table.source}: ${quote(column)} has too few values to group the rows, so it does not.`,
    );
  }
  if (labelOf === undefined) return undefined;

  const likely = candidates.filter((column) => isLikely(split(column), table.entries.length));
  const twinned = likely.find((column) => areTwins(split(column), labelOf));
  if (twinned !== undefined) {
    table.warnings.push(
      `${table.source}: each value of ${quote(twinned)} has one row of each label, so it is used ` +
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

export function groupOf(entry: Entry, column: string): string {
  return requiredCell(entry, column, "Give every row a group, or pass --group none.");
}

function isLikely(groups: Map<string, Entry[]>, rows: number): boolean {
  const filled = rows - (groups.get("")?.length ?? 0);
  const shared = [...groups].filter(([value, members]) => value !== "" && members.length > 1);
  const inShared = shared.reduce((sum, [, members]) => sum + members.length, 0);
  if (shared.length < FEWEST_GROUPS || inShared < rows / 4) return false;
  return filled / groups.size <= LARGEST_LIKELY_GROUP;
}

function areTwins(groups: Map<string, Entry[]>, labelOf: LabelOf): boolean {
  if (groups.has("")) return false;
  return [...groups.values()].every(
    (members) => members.length === 2 && labelOf(members[0]) !== labelOf(members[1]),
  );
}
