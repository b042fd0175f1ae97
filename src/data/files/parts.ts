import { InputError, suggestion } from "../../errors.js";
import { findColumn } from "../columns/names.js";
import { quote, quoteAll, type Table } from "../table.js";

/** A sheet of a workbook, or a list in a JSON object. */
export interface Part {
  name: string;
  /** How many of its columns name a role. */
  names: number;
  read: () => Table;
}

/** Reads the part that was asked for, or else the one that looks most like data. */
export function readPart(source: string, kind: string, parts: Part[], wanted?: string): Table {
  const names = parts.map((part) => part.name);
  if (parts.length === 0) throw new InputError(`${source} holds no rows.`);
  if (wanted !== undefined) {
    const name = findColumn(names, wanted);
    if (name !== undefined) return { ...parts[names.indexOf(name)].read(), sheet: name };
    throw new InputError(
      `${source} has no ${kind} ${quote(wanted)} for --sheet.${suggestion(wanted, names)} ` +
        `It has ${quoteAll(names)}.`,
    );
  }

  const [best, ...others] = parts.toSorted((a, b) => b.names - a.names);
  if (others[0]?.names === best.names) {
    throw new InputError(
      `${source} has several ${kind}s that could be the data: ${quoteAll(names)}. ` +
        "Choose one with --sheet, or save it as a file of its own.",
    );
  }
  const table = { ...best.read(), sheet: best.name };
  if (others.length > 0) {
    const unread = quoteAll(others.map((part) => part.name));
    table.warnings.push(
      `${source}: read the ${kind} ${quote(best.name)} and not ${unread}. --sheet chooses another.`,
    );
  }
  return table;
}
