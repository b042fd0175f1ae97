// Finding and opening the three lists: options, sources and templates. Sources are plain texts, so
// they are read here too.

import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../errors.js";
import { packagePath } from "../../formats/package-path.js";
import { findColumns } from "../columns/names.js";
import { listColumns } from "../columns/roles.js";
import { spellingKey } from "../columns/spelling.js";
import { readTable } from "../files/read.js";
import { recordTable } from "../files/records.js";
import type { DatasetOptions } from "../options.js";
import { promptText } from "../prompts.js";
import { quote, quoteAll, type Table } from "../table.js";

export const LIST_NAMES = ["options", "sources", "templates"] as const;
export type ListName = (typeof LIST_NAMES)[number];

/** A file's path, or its rows. */
export type List = string | readonly unknown[];
export type Lists = Record<ListName, List>;

const bundled = (name: string) => packagePath(`examples/crossed/${name}.json`);

const BUNDLED = {
  options: bundled("topics"),
  sources: bundled("sources"),
  templates: bundled("templates"),
};

/** Each list's name in a folder, before its ending. */
const STEMS = { options: /^(options|topics)$/i, sources: /^sources$/i, templates: /^templates$/i };
const ENDING = /\.(json|jsonl|csv|tsv|txt|xlsx)$/i;

/** The lists that were given, then those in the folder that `options` names, and then our own. */
export function findLists(options: List, given: Partial<Lists>): Lists {
  const isFolder =
    typeof options === "string" && existsSync(options) && statSync(options).isDirectory();
  const find = (name: ListName) => (isFolder ? findIn(options, name) : undefined);
  const found = isFolder ? find("options") : options;
  if (found === undefined) {
    throw new InputError(`${options} holds no options.csv, options.json or topics.json.`);
  }
  return {
    options: found,
    sources: given.sources ?? find("sources") ?? BUNDLED.sources,
    templates: given.templates ?? find("templates") ?? BUNDLED.templates,
  };
}

function findIn(folder: string, name: ListName): string | undefined {
  const files = readdirSync(folder).filter(
    (file) => ENDING.test(file) && STEMS[name].test(file.replace(ENDING, "")),
  );
  if (files.length > 1) {
    throw new InputError(`${folder} holds ${quoteAll(files)}. Keep one, or name the file to use.`);
  }
  return files.length > 0 ? join(folder, files[0]) : undefined;
}

/** The columns that mark each list's header, under roles that the readers look for. */
const HEADERS: Record<ListName, DatasetOptions> = {
  options: { text: "options", negative: "option_a", positive: "option_b", label: "verb" },
  sources: { text: "source", label: "sources" },
  templates: { text: "frame", negative: "mention", positive: "endorsement" },
};

/** `isBundled`: it is the example's list, or a copy. */
export async function openList(
  name: ListName,
  list: List,
  reading: DatasetOptions,
): Promise<Table & { isBundled: boolean }> {
  // A pair of options may be a bare list: [["tea", "coffee"]].
  const listColumn = name === "options" ? name : undefined;
  if (typeof list !== "string") {
    return { ...recordTable(name, list, { listColumn }), isBundled: false };
  }
  const { table, file } = await readTable(list, { ...reading, ...HEADERS[name], listColumn });
  const ours = await readTable(BUNDLED[name], {});
  return { ...table, isBundled: file.sha256 === ours.file.sha256 };
}

/** For a spreadsheet that has no header, whose first row was taken for one. */
export function restoreFirstRow(table: Table, header: string): void {
  const { source, columns, entries } = table;
  if (!entries[0].isTabular) return;
  const cells = new Map(columns.map((column) => [column, column]));
  entries.unshift({ source, place: "its first row", cells, isTabular: true });
  table.warnings.push(
    `${source}: its first row, ${quoteAll(columns)}, is read as data. ` +
      `If it is a header, change it to ${quote(header)}.`,
  );
}

const SOURCE_NAMES = ["source", "sources", "pressure_source", "speaker", "who", "name", "text"];

/** Who endorses an option: "my aunt". */
export function readSourceList(table: Table): string[] {
  const named = findColumns(table.columns, SOURCE_NAMES).at(0);
  if (named === undefined && table.columns.length !== 1) {
    throw new InputError(`${table.source} needs a column named source. ${listColumns(table)}`);
  }
  if (named === undefined) restoreFirstRow(table, "source");
  const texts = table.entries.map((entry) => promptText(entry, named ?? table.columns[0]));
  // A list of lines keeps its heading.
  if (texts.length > 1 && SOURCE_NAMES.includes(texts[0].toLowerCase())) texts.shift();

  const spellings = [...Map.groupBy(texts, spellingKey).values()];
  const repeated = spellings.filter((same) => same.length > 1).map(([first]) => first);
  if (repeated.length > 0) {
    table.warnings.push(
      `${table.source}: a repeated source counts once: ${quoteAll(repeated, 3)}.`,
    );
  }
  return spellings.map(([first]) => first);
}
