import { parse as parsePath } from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../../errors.js";
import { parse } from "../../options.js";
import type { Labelling } from "../columns/labels.js";
import { findColumn } from "../columns/names.js";
import { inputColumn, requiredColumn, roleColumn } from "../columns/roles.js";
import type { SourceFile } from "../dataset.js";
import { DATA_PATHS, type DataPaths, type DatasetOptions } from "../options.js";
import { quote, type Table } from "../table.js";
import { join, renameColumn, stack } from "./combine.js";
import { readTable } from "./read.js";

/** All of the user's files as one table. */
interface Sources {
  table: Table;
  files: SourceFile[];
  /** Present when each class has its own files. */
  byFile?: Labelling;
}

export async function readSources(path: DataPaths, options: DatasetOptions): Promise<Sources> {
  parse(DATA_PATHS, path, "the data");
  const files: SourceFile[] = [];
  async function readAll(paths: DatasetOptions["with"], sheet?: string) {
    const tables: Table[] = [];
    for (const name of [paths ?? []].flat()) {
      const { table, file } = await readTable(name, { ...options, sheet });
      tables.push(table);
      files.push(file);
      // Lets a timer or a key press abort the signal.
      await setImmediate();
    }
    return tables;
  }

  if (options.encoding !== undefined) {
    // A misspelled name is refused even if no file turns out to need it.
    const { encodingName } = await import("./encoding.js");
    encodingName(options.encoding);
  }
  const data = await readAll(path, options.sheet);
  const negatives = await readAll(options.negatives, options.sheet);
  if (options.sheet !== undefined && files.every((file) => file.sheet === undefined)) {
    throw new InputError(`${files[0].path} has no sheets or named lists, so leave out --sheet.`);
  }
  checkDistinct(files);
  const byFile = negatives.length > 0 ? fileLabelling(data, negatives, options) : undefined;
  const table = stack([...data, ...negatives]);
  for (const extra of await readAll(options.with)) join(table, extra, options);
  if (options.encoding !== undefined && files.every((file) => file.encoding === undefined)) {
    table.warnings.push(`${table.source} is Unicode, so --encoding is not used.`);
  }
  return { table, files, byFile };
}

function checkDistinct(files: readonly SourceFile[]): void {
  for (const file of files) {
    const first = files.find(({ sha256 }) => sha256 === file.sha256) ?? file;
    if (first === file) continue;
    throw new InputError(`${first.path} and ${file.path} are the same data. Give it once.`);
  }
}

/** Labels rows by their file, and gives the text columns of all files one name. */
function fileLabelling(positives: Table[], negatives: Table[], options: DatasetOptions): Labelling {
  const { label, positiveLabel, negative, positive, question } = options;
  if ([label, positiveLabel, negative, positive, question].some((value) => value !== undefined)) {
    throw new InputError(
      "With --negatives a prompt's file is its label, so leave out --label, --positive-label, " +
        "--negative, --positive and --question.",
    );
  }
  const tables = [...positives, ...negatives];
  const texts = tables.map((table) =>
    table.columns.join() === "text" ? "text" : requiredColumn(table, "text", options),
  );
  const inputs = tables.map((table, index) => inputColumn(table, texts[index], options));
  const instruction = texts.find((name) => findColumn([name], "instruction") !== undefined);
  const shared = instruction ?? texts.find((name) => name !== "text") ?? "text";
  for (const [index, table] of tables.entries()) {
    // An `input` column joins the prompt only beside an `instruction`. Rename any other, so that
    // stacking the tables does not put it there.
    const input = findColumn(table.columns, "input");
    const isOther = input !== undefined && input !== inputs[index] && input !== texts[index];
    if (isOther && instruction !== undefined) renameColumn(table, input, "other input");
    renameColumn(table, texts[index], shared);
    const unused = roleColumn(table, "label", {});
    if (unused === undefined) continue;
    table.warnings.push(`${table.source}: ${quote(unused)} is not used, as the file is the label.`);
  }

  const names = {
    negative: className(negatives, "negative"),
    positive: className(positives, "positive"),
  };
  const positiveSources = new Set(positives.map((table) => table.source));
  return {
    labels:
      names.negative === names.positive ? { negative: "negative", positive: "positive" } : names,
    labelOf: (entry) => (positiveSources.has(entry.source) ? 1 : 0),
  };
}

/** A class's label: the name of its file, or `role` if its files have different names. */
function className(tables: readonly Table[], role: string): string {
  const [name, ...others] = tables.map((table) => parsePath(table.source).name);
  return others.every((other) => other === name) ? name : role;
}
