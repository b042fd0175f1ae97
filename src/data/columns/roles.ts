import { InputError, suggestion } from "../../errors.js";
import { flagOf } from "../../options.js";
import { holdsConversations } from "../conversations/cells.js";
import type { ColumnOptions, Role } from "../options.js";
import { afterQuestion } from "../prompts.js";
import { cell, type Entry, quote, quoteAll, type Table } from "../table.js";
import { findColumn, findColumns, isNamed, USUAL_NAMES, USUAL_PAIRS } from "./names.js";
import { ownColumns, withParents } from "./nested.js";

export interface PairColumns {
  negative: string;
  positive: string;
  question?: string;
  /** Alpaca's `input` column, when the question is its `instruction`. */
  input?: string;
  /** The two texts are the assistant's, and follow the question in a turn of their own. */
  areAnswers: boolean;
  /** The two texts start with the question. */
  repeatsQuestion: boolean;
  /** A list in either column is several answers. */
  mayList: boolean;
}

type UsualRole = keyof typeof USUAL_NAMES & Role;

/** The column that an option names. Undefined when it is not given, or is "none". */
export function namedColumn(table: Table, role: Role, options: ColumnOptions): string | undefined {
  const name = options[role];
  if (name === undefined) return undefined;
  const column = findColumn(table.columns, name);
  if (column !== undefined || name === "none") return column;
  const hint = role === "positive" ? " To choose a label, use --positive-label." : "";
  throw new InputError(
    `${table.source} has no column ${quote(name)} for ${flagOf(role)}.` +
      `${suggestion(name, table.columns)} ${listColumns(table)}${hint}`,
  );
}

/** The column that an option names, or else the first with a usual name for the role. */
export function roleColumn(
  table: Table,
  role: UsualRole,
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

function usualColumns(table: Table, role: UsualRole, options: ColumnOptions): string[] {
  const { text, label, negative, positive, decoy, systemColumn, responseColumn } = options;
  const named = [text, label, negative, positive, decoy, systemColumn, responseColumn];
  const taken = findColumns(
    table.columns,
    named.flatMap((name) => name ?? []),
  );
  const free = (names: readonly string[]) =>
    findColumns(table.columns, names).filter((name) => !taken.includes(name));
  const usual = free(USUAL_NAMES[role]);
  if (role !== "text" && role !== "question") return usual;
  // A column named "conversation" may also hold a number or a title.
  const conversations = free(USUAL_NAMES.conversation).filter((name) =>
    holdsConversations(table, name),
  );
  return role === "text" ? [...conversations, ...usual] : [...usual, ...conversations];
}

/** The columns of a table that holds a pair in each row, or undefined for one prompt a row. */
export function pairColumns(flat: Table, options: ColumnOptions): PairColumns | undefined {
  const table = withParents(flat);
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
  if (!asksForPairs) checkNotLabelled(flat, negative, positive);
  const [first, second] = twinOrder(table, { negative, positive });
  const usual = USUAL_PAIRS.find(
    (pair) =>
      findColumn(table.columns, pair.negative) === first &&
      findColumn(table.columns, pair.positive) === second,
  );
  const sides = [first, second].map((name) => ownColumns(flat, name));
  const texts = sides.map(({ text }) => text);
  const hasReplies = sides.some(({ response }) => response !== undefined);
  const seemAnswers = !hasReplies && (usual?.answers ?? pairs.some((pair) => pair.answers));
  // "negative" and "positive" that start with the question may well be two longer prompts.
  const mayRepeat = seemAnswers && !isNamed(second, ["positive"]);
  const repeated = mayRepeat ? repeatedQuestion(flat, texts, options) : undefined;
  const question = repeated ?? questionColumn(flat, texts[1], seemAnswers, options);
  const arePrompts = USUAL_PAIRS.some((pair) => !pair.answers && isNamed(second, [pair.positive]));
  const mayAnswer = !hasReplies && !arePrompts && options.responseColumn !== "none";
  return {
    negative,
    positive,
    question,
    input: inputColumn(flat, question, options),
    areAnswers: mayAnswer && question !== undefined,
    repeatsQuestion: repeated !== undefined,
    mayList: !arePrompts && (seemAnswers || question !== undefined),
  };
}

/**
 * The order of a pair's two prompts, which must not depend on which is called positive: a usual
 * negative name goes first and a usual positive name last, and otherwise the file's order holds.
 */
export function twinOrder(
  table: Table,
  { negative, positive }: Pick<PairColumns, "negative" | "positive">,
): string[] {
  const { columns } = withParents(table);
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

/** The question's column, if every text of `columns` is that question and then an answer. */
function repeatedQuestion(table: Table, columns: string[], options: ColumnOptions) {
  const question = options.question === undefined && roleColumn(table, "question", options);
  if (!question || inputColumn(table, question, options) !== undefined) return undefined;
  const isRepeated = table.entries.every((entry) => {
    const asked = cell(entry, question);
    return asked !== "" && columns.every((column) => afterQuestion(cell(entry, column), asked));
  });
  return isRepeated ? question : undefined;
}

function questionColumn(table: Table, text: string, areAnswers: boolean, options: ColumnOptions) {
  const question = roleColumn(table, "question", options);
  if (question === undefined || options.question !== undefined) return question;
  // Whether a conversation holds its question is settled row by row.
  if (holdsConversations(table, text)) {
    const isFilled = table.entries.every((entry) => cell(entry, question) !== "");
    const isShort = (entry: Entry) => !/["'](user|human)["']/i.test(cell(entry, text));
    return areAnswers && (isFilled || table.entries.some(isShort)) ? question : undefined;
  }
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
  const { conversation, responseColumn, systemColumn } = USUAL_NAMES;
  const [turn] = findColumns(table.columns, [
    ...conversation,
    ...responseColumn,
    ...systemColumn,
  ]).filter((column) => !holdsConversations(table, column));
  const ifTurn = turn ? ` If ${quote(turn)} is the ${role}, pass --${role} ${quote(turn)}.` : "";
  const hint = hints.find((text) => text !== "") ?? ifTurn;
  return new InputError(
    `${table.source} has no ${role} column.${hint} ${listColumns(table)} ${fixes[role]}`,
  );
}

export function listColumns(table: Table): string {
  if (table.columns.length === 0) return "It has no columns.";
  return `Its columns are ${quoteAll(table.columns)}.`;
}
