// Finds the columns that become turns around a prompt: its system prompt and its response.

import { InputError } from "../../errors.js";
import { flagOf } from "../../options.js";
import type { ColumnOptions } from "../options.js";
import { cell, quote, type Table } from "../table.js";
import { findColumn, findColumns, isNamed, USUAL_NAMES } from "./names.js";
import { fieldOf, ownColumns } from "./nested.js";
import { namedColumn, type PairColumns } from "./roles.js";

/** The columns that one prompt is made of. */
export interface PromptColumns {
  text: string;
  /** Alpaca's `input`, when the text is its `instruction`. */
  input?: string;
  system?: string;
  response?: string;
}

type Roles = Record<string, string | undefined>;

const TURNS = {
  systemColumn: "the system prompt",
  responseColumn: "the assistant's reply",
};
const CODE = /^[\w.,:/+-]{0,40}$/;
const NUMBER = /^[\d.,+-]*$/;

/** The system and response columns of a table whose other `roles` are settled. */
export function turnColumns(table: Table, roles: Roles, options: ColumnOptions) {
  const system = turnColumn(table, "systemColumn", roles, options);
  const response = turnColumn(table, "responseColumn", { ...roles, system }, options);
  if (roles.text !== undefined) checkUnreadTurns(table, { ...roles, system, response }, options);
  return { system, response };
}

/** The columns of a pair's two prompts and of its decoy. */
export function pairSides(
  table: Table,
  pair: PairColumns,
  decoy: string | undefined,
  options: ColumnOptions,
) {
  const { negative, positive, question, input, areAnswers } = pair;
  if (areAnswers && options.responseColumn !== undefined) {
    throw new InputError(
      `${quote(negative)} and ${quote(positive)} are the assistant's replies, so leave out ` +
        "--response-column.",
    );
  }
  const shared = turnColumns(
    table,
    { negative, positive, question, input, decoy },
    areAnswers ? { ...options, responseColumn: "none" } : options,
  );
  const roles: Roles = { ...shared };
  const texts: Roles = {};
  function side(role: string, name: string): PromptColumns {
    const { text, system, response } = ownColumns(table, name);
    const columns: PromptColumns = { text };
    texts[`${role}Text`] = text;
    if (system && options.systemColumn === undefined) {
      roles[`${role}System`] = columns.system = system;
    }
    if (response && options.responseColumn === undefined) {
      roles[`${role}Response`] = columns.response = response;
    }
    return columns;
  }
  const ofNegative = { ...shared, ...side("negative", negative) };
  const ofPositive = { ...shared, ...side("positive", positive) };
  return {
    of: (name: string): PromptColumns => (name === negative ? ofNegative : ofPositive),
    decoy: decoy === undefined ? undefined : side("decoy", decoy),
    /** The columns that became turns, by role. */
    roles,
    /** The columns of the texts themselves, which may lie within the objects that `pair` names. */
    texts,
  };
}

function turnColumn(table: Table, role: keyof typeof TURNS, roles: Roles, options: ColumnOptions) {
  const flag = flagOf(role);
  const labelColumn = options.label && findColumn(table.columns, options.label);
  const taken = Object.entries({ ...roles, label: roles.label ?? labelColumn });
  const otherRole = (column: string) => taken.find(([, name]) => name === column)?.[0];
  if (options[role] !== undefined) {
    const column = namedColumn(table, role, options);
    const other = column === undefined ? undefined : otherRole(column);
    if (column === undefined || other === undefined) return column;
    throw new InputError(`${flag} names ${quote(column)}, which is already the ${other} column.`);
  }

  // A nested field counts only beside the prompt: "meta.system" is more likely a machine's name.
  const beside = (roles.text ?? "").replace(/[^.]*$/, "");
  const column = fieldOf(table, beside, USUAL_NAMES[role]) ?? fieldOf(table, "", USUAL_NAMES[role]);
  if (column === undefined || otherRole(column) !== undefined) return undefined;
  const values = [...new Set(table.entries.map((entry) => cell(entry, column)))].filter(Boolean);
  if (values.length === 0) return undefined;
  const isFew = role === "systemColumn" || values.length <= 2;
  if (values.every((value) => (isFew ? CODE : NUMBER).test(value))) {
    table.warnings.push(
      `${table.source}: ${quote(column)} is read as ${TURNS[role]}, but its values, such as ` +
        `${quote(values[0])}, may be labels or codes. If so, pass ${flag} none.`,
    );
  }
  return column;
}

/** Warns of a table that seems to hold turns in a way that is not read. */
function checkUnreadTurns(table: Table, roles: Roles, options: ColumnOptions): void {
  const free = (names: string[]) =>
    findColumns(table.columns, names).find((column) => !Object.values(roles).includes(column));
  const reply = free(["completion", "reply"]);
  const isOpen = roles.response === undefined && options.responseColumn === undefined;
  if (reply !== undefined && isOpen && options.text === undefined) {
    table.warnings.push(
      `${table.source}: ${quote(reply)} is not part of the prompts. To read it as the assistant's ` +
        `reply, pass --response-column ${quote(reply)}.`,
    );
  }
  const role = free(["role"]);
  if (role === undefined || options.text !== undefined || !isNamed(roles.text ?? "", ["content"]))
    return;
  if (!table.entries.some((entry) => cell(entry, role) === "assistant")) return;
  table.warnings.push(
    `${table.source}: each row is read as a prompt of its own, whatever its ${quote(role)}. ` +
      'For conversations, give each row a list of turns in "messages".',
  );
}
