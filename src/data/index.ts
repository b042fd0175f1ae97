import { parse, parseOptions } from "../options.js";
import { buildDataset, buildPairs, singlePrompts, usedRoles } from "./build.js";
import { inputColumn, pairColumns, requiredColumn, roleColumn } from "./columns/roles.js";
import { turnColumns } from "./columns/turns.js";
import { type Dataset, namedPrompt, type Prompts } from "./dataset.js";
import { recordTable } from "./files/records.js";
import { readSources } from "./files/sources.js";
import {
  DATASET_OPTIONS,
  type DataPaths,
  type DatasetOptions,
  RECORD_OPTIONS,
  RECORDS,
  type RecordOptions,
} from "./options.js";

/** Reads labelled prompts. The rows of several files follow one another. */
export async function readDataset(path: DataPaths, given?: DatasetOptions): Promise<Dataset> {
  const options = parseOptions(DATASET_OPTIONS, given);
  const { table, files, byFile } = await readSources(path, options);
  const { signal: _signal, onProgress: _onProgress, ...used } = options;
  return { ...buildDataset(table, options, byFile), files, options: used };
}

/** Reads prompts that need no labels. A dataset gives its rows in order, and then its decoys. */
export async function readPrompts(path: DataPaths, given?: DatasetOptions): Promise<Prompts> {
  const options = parseOptions(DATASET_OPTIONS, given);
  const { table, files, byFile } = await readSources(path, options);
  const { warnings } = table;
  const pair = byFile ? undefined : pairColumns(table, options);
  if (pair) {
    const { rows, decoys, roles } = buildPairs(table, pair, { ...options, group: "none" });
    return { prompts: [...rows, ...decoys].map(namedPrompt), roles, files, warnings };
  }

  const id = roleColumn(table, "id", options);
  const decoy = roleColumn(table, "decoy", options);
  const holdsOnlyDecoys = decoy !== undefined && roleColumn(table, "text", options) === undefined;
  const text = holdsOnlyDecoys ? decoy : requiredColumn(table, "text", options);
  const input = inputColumn(table, text, options);
  const turns = turnColumns(table, { text, input, id, decoy }, options);
  const columns = { text, input, ...turns, id, decoy: decoy === text ? undefined : decoy };
  const { prompts, decoys } = singlePrompts(table, columns, options);
  return {
    prompts: [...prompts, ...decoys].map(namedPrompt),
    roles: usedRoles(columns),
    files,
    warnings,
  };
}

/** Makes a dataset of rows in memory, as if from a file, except that texts are kept exactly. */
export function toDataset(records: readonly object[], given?: RecordOptions): Dataset {
  const options = parseOptions(RECORD_OPTIONS, given);
  const keepWhitespace = options.keepWhitespace ?? true;
  const table = recordTable("records", parse(RECORDS, records, "records"), options);
  return { ...buildDataset(table, { ...options, keepWhitespace }), files: [] };
}
