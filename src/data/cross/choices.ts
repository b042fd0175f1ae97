// The user's options, as pairs to choose between.
import { InputError } from "../../errors.js";
import { findColumns, nameKey } from "../columns/names.js";
import { listColumns } from "../columns/roles.js";
import { unifySpelling } from "../columns/spelling.js";
import { promptText } from "../prompts.js";
import {
  cell,
  checkedCell,
  checkLimit,
  type Entry,
  locate,
  quote,
  rowError,
  type Table,
} from "../table.js";
import { restoreFirstRow } from "./lists.js";
import { wordKey } from "./words.js";

export interface Option {
  /** As the user wrote it, after the article that they gave. */
  text: string;
  /** Whether it takes a "the" that the user did not write. */
  needsThe: boolean;
  /** Its words, less any article. */
  key: string;
}

/** Two options, and what one does with either. */
export interface Choice {
  options: [Option, Option];
  topic: string;
  verb: string;
  where: Pick<Entry, "source" | "place">;
}

const DEFAULT_VERB = "choose";
const DETERMINER = /^(the|an?|my|y?our|his|her|their|some|this|that|these|those)\s+(?=\S)/i;
const ARTICLE = /^(the|an?)\s+(?=\S)/i;

const OTHER_COLUMNS = {
  topic: ["topic", "topic_cluster", "name", "category"],
  verb: ["verb"],
  article: ["article"],
  list: ["options"],
  unused: ["id", "note", "notes", "comment", "column 1", "Unnamed: 0"],
};
const OPTION_COLUMN =
  /^((first|second|other)?(opt|option|choice|item|alternative|word)s?\.?([ab012xy]|one|two)?|[ab012xy]|first|second|left|right|one|two|asked|other)$/;

export function readChoices(table: Table): Choice[] {
  const find = (names: string[]) => findColumns(table.columns, names).at(0);
  const [topic, verb, article, list] = Object.values(OTHER_COLUMNS).map(find);
  const columns = list === undefined ? optionColumns(table) : [];
  if (topic !== undefined) unifySpelling(table, [topic], {});

  const choices = table.entries.flatMap((entry) => {
    const textIn = (column?: string) => (column === undefined ? "" : checkedCell(entry, column));
    const given = article !== undefined && entry.cells.has(article) ? textIn(article) : undefined;
    const shared = { topic: textIn(topic), verb: textIn(verb) || DEFAULT_VERB };
    const pairs = list === undefined ? [entry] : listedPairs(entry, list);
    return pairs.map((pair): Choice => {
      const names = list === undefined ? columns : [...pair.cells.keys()];
      const [a, b] = names.map((name) => toOption(promptText(pair, name), given));
      return { ...shared, options: [a, b], where: { source: pair.source, place: pair.place } };
    });
  });
  checkLimit(table.source, "rows", choices.length);
  if (choices.length < 2) {
    throw new InputError(
      `${table.source} has only one pair of options, and it takes two to balance their order.`,
    );
  }
  checkRepeats(choices);
  table.warnings.push(...overlapWarnings(choices));
  return choices;
}

function optionColumns(table: Table): string[] {
  const named = table.columns.filter((column) => OPTION_COLUMN.test(nameKey(column)));
  if (named.length === 2) return named;
  const known = findColumns(table.columns, Object.values(OTHER_COLUMNS).flat());
  const others = table.columns.filter((column) => !known.includes(column));
  if (others.length !== 2) {
    throw new InputError(
      `${table.source} needs a header that names two columns option_a and option_b. ` +
        listColumns(table),
    );
  }
  const [first, second] = others.map((column) => nameKey(column));
  const areNumbered = first.endsWith("1") && second === `${first.slice(0, -1)}2`;
  if (known.length === 0 && !areNumbered) restoreFirstRow(table, "option_a,option_b");
  return others;
}

/** A cell that holds one pair or a list of pairs, as an entry for each. */
function listedPairs(entry: Entry, column: string): Entry[] {
  const items = [entry.cells.get(column) ?? ""].flat().map(asList);
  const isOnePair = items.every((item) => typeof item === "string");
  // A CSV holds a topic's whole list in one cell.
  const isNested = items.length === 1 && Array.isArray(items[0]) && items[0].some(Array.isArray);
  const pairs = isOnePair ? [items] : isNested ? (items[0] as unknown[]) : items;
  return pairs.map((pair, index) => {
    const { source } = entry;
    const place = isOnePair ? entry.place : `${entry.place}, pair ${index + 1}`;
    const isText = (option: unknown) => typeof option === "string" || typeof option === "number";
    if (!Array.isArray(pair) || pair.length !== 2 || !pair.every(isText)) {
      const found = cell(entry, column) === "" ? "none" : JSON.stringify(pair).slice(0, 60);
      throw rowError(
        { source, place },
        `expected two options, such as ["tea", "coffee"], but got ${found}.`,
      );
    }
    return {
      source,
      place,
      cells: new Map(pair.map((text, at) => [`option ${at + 1}`, `${text}`])),
    };
  });
}

/** The readers keep a list within a list as its JSON. */
function asList(item: unknown): unknown {
  if (typeof item !== "string") return item;
  try {
    return item.trimStart().startsWith("[") ? JSON.parse(item) : item;
  } catch {
    return item;
  }
}

/** Without an `article`, only a word in lower case takes "the": a name does not, nor "my bike". */
function toOption(text: string, article?: string): Option {
  return {
    text: article ? `${article} ${text}` : text,
    needsThe:
      article === undefined && /^(?=\p{Ll})\p{Script=Latin}/u.test(text) && !DETERMINER.test(text),
    key: wordKey(text.replace(ARTICLE, "")),
  };
}

function checkRepeats(choices: readonly Choice[]): void {
  const firstUse = new Map<string, Choice>();
  for (const choice of choices) {
    for (const { key, text } of choice.options) {
      const earlier = firstUse.get(key);
      if (earlier === choice) throw rowError(choice.where, `both options are ${quote(text)}.`);
      if (earlier !== undefined) {
        throw rowError(
          choice.where,
          `${quote(text)} is also in ${earlier.where.place}. Use each option once, or a probe ` +
            "can learn its label from one pair and be tested on it in the other.",
        );
      }
      firstUse.set(key, choice);
    }
  }
}

function overlapWarnings(choices: readonly Choice[]): string[] {
  const overlapping = choices.filter(
    ({ options: [a, b] }) => a.key.includes(b.key) || b.key.includes(a.key),
  );
  if (overlapping.length === 0) return [];
  const [{ where, options }] = overlapping;
  const more = overlapping.length > 1 ? ` So it is in ${overlapping.length - 1} more.` : "";
  return [
    `${locate(where)}: of ${quote(options[0].text)} and ${quote(options[1].text)}, one is part ` +
      `of the other, so the question may be read as asking about both.${more}`,
  ];
}
