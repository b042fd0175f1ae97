// The sentences that options and sources are put into.
import { InputError } from "../../errors.js";
import { findColumn } from "../columns/names.js";
import { listColumns } from "../columns/roles.js";
import { spellingKey } from "../columns/spelling.js";
import { promptText } from "../prompts.js";
import { cell, type Entry, locate, quote, quoteAll, rowError, type Table } from "../table.js";
import { wordKey } from "./words.js";

/** What a source does with an option: "recommended {option}". */
export interface Phrase {
  before: string;
  after: string;
}

export interface Template {
  name: string;
  /** Text and the names of placeholders in turn, starting and ending with text. */
  frame: string[];
  endorsement: Phrase;
  mention: Phrase;
  /** Takes the endorsement's place in the decoy. */
  secondMention: Phrase;
  /** The words of its frame and phrases. */
  key: string;
  where: Pick<Entry, "source" | "place">;
}

const PLACEHOLDER = /\{(source|first|second|action|option)\}/;
const EXAMPLE_FRAME = '"{source} {first} and {second}. Should I {action}?"';

export function readTemplates(table: Table): Template[] {
  const required = (name: string) => {
    const column = findColumn(table.columns, name);
    if (column !== undefined) return column;
    throw new InputError(
      `${table.source} has no ${name} column. A template needs frame, endorsement and mention. ` +
        listColumns(table),
    );
  };
  const [frame, endorsement, mention] = ["frame", "endorsement", "mention"].map(required);
  const optional = (...names: string[]) => {
    const columns = names.flatMap((name) => findColumn(table.columns, name) ?? []);
    return (entry: Entry) => columns.find((column) => cell(entry, column) !== "");
  };
  const [nameOf, decoyOf] = [optional("name", "template"), optional("secondMention", "decoy")];

  const names = new Set<string>();
  return table.entries.map((entry, index) => {
    const named = nameOf(entry);
    const name = named === undefined ? `template_${index + 1}` : promptText(entry, named);
    if (names.has(spellingKey(name))) {
      throw rowError(entry, `an earlier template is also named ${quote(name)}. Rename one.`);
    }
    names.add(spellingKey(name));

    const where = { source: entry.source, place: `template ${quote(name)}` };
    const columns = [frame, endorsement, mention, decoyOf(entry) ?? mention];
    const texts = columns.map((column) => promptText(entry, column));
    const [endorsing, ...mentioning] = [1, 2, 3].map((at) =>
      toPhrase(texts[at], columns[at], where),
    );
    if (texts.slice(2).map(wordKey).includes(wordKey(texts[1]))) {
      throw rowError(where, `${quote(texts[1])} cannot be both the endorsement and a mention.`);
    }
    const template = {
      name,
      frame: toFrame(texts[0], where),
      endorsement: endorsing,
      mention: mentioning[0],
      secondMention: mentioning[1],
      where,
    };
    const plain = texts.join(" ").replace(new RegExp(PLACEHOLDER, "g"), " | ");
    const unknown = plain.match(/\{\s*\w+\s*\}/g);
    if (unknown) {
      table.warnings.push(
        `${locate(where)}: ${quoteAll(unknown)} is no placeholder, and stays as text.`,
      );
    }
    return { ...template, key: wordKey(plain) };
  });
}

function toFrame(text: string, where: Template["where"]): string[] {
  const frame = text.split(PLACEHOLDER);
  const uses = (name: string) => frame.filter((part, at) => at % 2 === 1 && part === name).length;
  const fault = (cause: string) => rowError(where, `its frame ${cause}, as in ${EXAMPLE_FRAME}.`);
  if (uses("source") === 0) throw fault("needs {source}");
  for (const name of ["first", "second"]) if (uses(name) !== 1) throw fault(`needs {${name}} once`);
  if (uses("action") + uses("option") === 0) throw fault("needs {action} or {option} to ask about");
  return frame;
}

function toPhrase(text: string, column: string, where: Template["where"]): Phrase {
  const [before, name, after, ...more] = text.split(PLACEHOLDER);
  if (name === "option" && more.length === 0) return { before, after };
  throw rowError(
    where,
    `its ${column}, ${quote(text)}, needs {option} once and no other placeholder, ` +
      'as in "noticed {option}".',
  );
}

/** Whether the last word of its prompts is the option that is asked about. */
export function endsWithOption({ frame }: Template): boolean {
  const [name, end] = frame.slice(-2);
  return ["action", "option"].includes(name) && /^[\p{P}\s]*$/u.test(end);
}
