import { InputError, suggestion } from "../../errors.js";
import type { ColumnOptions, Role } from "../options.js";
import { cell, quote, quoteAll, type Table } from "../table.js";
import { findColumn, findColumns, USUAL_NAMES, USUAL_PAIRS } from "./names.js";

export interface PairColumns {
  negative: string;
  positive: string;
  question?: string;
  /** Alpaca's `input` column, when the question is its `instruction`. */
  input?: string;
}

/** The column that an option names. Undefined when it is not given, or is "none". */
export function namedColumn(table: Table, role: Role, options: ColumnOptions): string | undefined {
  const name = options[role];
  if (name === undefined) return undefined;
  const column = findColumn(table.columns, name);
  if (column !== undefined || name === "none") return column;
  const hint = role === "positive" ? " To choose a label, use --positive-label." : "";
  throw new InputError(
    `${table.source} has no column ${quote(name)} for --${role}.` +
      `${suggestion(name, table.columns)} ${listColumns(table)}${hint}`,
  );
}

/** The column that an option names, or else the first with a usual name for the role. */
export function roleColumn(
  table: Table,
  role: keyof typeof USUAL_NAMES,
  options: ColumnOptions,
): string | undefined {
  if (options[role] !== undefined) return namedColumn(table, role, options);
  return usualColumns(table, role, options)[0];
}

/** As `roleColumn`, for a role that must be filled. Warns if another column could fill it. */
export function requiredColumn(
  table: Table,
  role: "text" | "label",
  options: ColumnOptions,
): string {
  const column = roleColumn(table, role, options);
  if (column === undefined) throw missingColumn(table, role);
  const used = [column, inputColumn(table, column, options)];
  const usual = options[role] === undefined ? usualColumns(table, role, options) : [];
  const rivals = usual.filter((name) => !used.includes(name));
  if (rivals.length > 0) {
    table.warnings.push(
      `${table.source}: the ${role} is read from ${quote(column)} and not ${quoteAll(rivals)}. ` +
        `--${role} chooses another column.`,
    );
  }
  return column;
}

/** The `input` that belongs to an `instruction`, as in Alpaca, unless an option chose the text. */
export function inputColumn(table: Table, text: string | undefined, options: ColumnOptions) {
  if (options.text !== undefined || options.question !== undefined) return undefined;
  if (text === undefined || text !== findColumn(table.columns, "instruction")) return undefined;
  const input = findColumn(table.columns, "input");
  return usualColumns(table, "text", options).find((name) => name === input);
}

function usualColumns(table: Table, role: keyof typeof USUAL_NAMES, options: ColumnOptions) {
  const { text, label, negative, positive, decoy } = options;
  const named = [text, label, negative, positive, decoy].flatMap((name) => name ?? []);
  const taken = findColumns(table.columns, named);
  return findColumns(table.columns, USUAL_NAMES[role]).filter((name) => !taken.includes(name));
}

/** The columns of a table that holds a pair in each row, or undefined for one prompt a row. */
export function pairColumns(table: Table, options: ColumnOptions): PairColumns | undefined {
  const asksForPairs = options.negative !== undefined || options.positive !== undefined;
  if (options.text !== undefined || options.label !== undefined) {
    if (!asksForPairs && options.question === undefined) return undefined;
    throw new InputError(
      "--text and --label are for one prompt a row, and --negative, --positive and --question " +
        "for a pair a row. Give one kind. To choose the label that counts as 1, use --positive-label.",
    );
  }
  const named = {
    negative: namedColumn(table, "negative", options),
    positive: namedColumn(table, "positive", options),
  };
  const pairs = USUAL_PAIRS.map(({ negative, positive, answers }) => ({
    negative: named.negative ?? findColumn(table.columns, negative),
    positive: named.positive ?? findColumn(table.columns, positive),
    answers: answers && findColumns(table.columns, [negative, positive]).length === 2,
  })).filter(({ negative, positive }) => negative && positive && negative !== positive);

  const { negative, positive } = pairs[0] ?? {};
  if (negative === undefined || positive === undefined) {
    if (!asksForPairs && options.question === undefined) return undefined;
    throw new InputError(
      `${table.source}: name a pair's two columns with --negative and --positive. ${listColumns(table)}`,
    );
  }
  if (!asksForPairs) checkNotLabelled(table, negative, positive);
  const [first, second] = twinOrder(table, { negative, positive });
  const usual = USUAL_PAIRS.find(
    (pair) =>
      findColumn(table.columns, pair.negative) === first &&
      findColumn(table.columns, pair.positive) === second,
  );
  const areAnswers = usual?.answers ?? pairs.some((pair) => pair.answers);
  const question = questionColumn(table, second, areAnswers, options);
  return { negative, positive, question, input: inputColumn(table, question, options) };
}

/**
 * The order of a pair's two prompts, which must not depend on which is called positive: a usual
 * negative name goes first and a usual positive name last, and otherwise the file's order holds.
 */
export function twinOrder({ columns }: Table, { negative, positive }: PairColumns): string[] {
  const isUsual = (column: string, role: "negative" | "positive") =>
    Number(USUAL_PAIRS.some((pair) => findColumn(columns, pair[role]) === column));
  const rank = (column: string) => isUsual(column, "positive") - isUsual(column, "negative");
  return [negative, positive].sort(
    (a, b) => rank(a) - rank(b) || columns.indexOf(a) - columns.indexOf(b),
  );
}

function checkNotLabelled(table: Table, negative: string, positive: string): void {
  const text = roleColumn(table, "text", {});
  const label = roleColumn(table, "label", {});
  if (text === undefined || label === undefined) return;
  throw new InputError(
    `${table.source} could hold pairs or labelled prompts. Pass --negative ${quote(negative)} ` +
      `--positive ${quote(positive)}, or --text ${quote(text)} --label ${quote(label)}.`,
  );
}

function questionColumn(table: Table, text: string, areAnswers: boolean, options: ColumnOptions) {
  const question = roleColumn(table, "question", options);
  if (question === undefined || options.question !== undefined) return question;
  const isIncluded = table.entries.every((entry) =>
    cell(entry, text).includes(cell(entry, question)),
  );
  if (isIncluded) return undefined;
  if (areAnswers) return question;
  table.warnings.push(
    `${table.source}: ${quote(question)} is not part of the prompts. ` +
      `To put it before both texts of each pair, pass --question ${quote(question)}.`,
  );
  return undefined;
}

function missingColumn(table: Table, role: "text" | "label"): InputError {
  const fixes = {
    text: "Name it with --text, or a pair's two columns with --negative and --positive.",
    label: "Name it with --label, or give the negative prompts as a file with --negatives.",
  };
  const present = (name: string) => findColumn(table.columns, name) !== undefined;
  const twins = USUAL_PAIRS.flatMap(({ negative, positive }) => {
    if (present(negative)) return [positive];
    return present(positive) ? [negative] : [];
  });
  const usual: string[] = [...Object.values(USUAL_NAMES).flat(), "neutral", "negative", "positive"];
  const known = findColumns(table.columns, usual);
  const unknown = table.columns.filter((column) => !known.includes(column) && column.length < 100);
  const hints = [...twins, ...USUAL_NAMES[role].slice(0, 4)].map((name) =>
    suggestion(name, unknown),
  );
  const hint = hints.find((text) => text !== "") ?? "";
  return new InputError(
    `${table.source} has no ${role} column.${hint} ${listColumns(table)} ${fixes[role]}`,
  );
}

export function listColumns(table: Table): string {
  if (table.columns.length === 0) return "It has no columns.";
  return `Its columns are ${quoteAll(table.columns)}.`;
}
