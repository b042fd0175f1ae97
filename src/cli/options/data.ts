import type { DatasetOptions } from "../../data/options.js";
import type { Args } from "../command.js";

const group = "Data:";

/** For prompts that need no label. */
export const PROMPT_OPTIONS = {
  with: {
    group,
    type: "string",
    array: true,
    describe: "Join this file's columns by id. Repeat for several",
  },
  text: { group, type: "string", describe: "The column of prompts" },
  negative: { group, type: "string", describe: "The column of each pair's negative text" },
  positive: { group, type: "string", describe: "The column of each pair's positive text" },
  question: { group, type: "string", describe: "The column to put before both texts, or none" },
  decoy: { group, type: "string", describe: "The column of decoys, or none" },
  id: { group, type: "string", describe: "The column that names each row, or none" },
  negatives: {
    group,
    type: "string",
    array: true,
    describe: "A file of negative prompts, when DATA holds the positive ones",
  },
  sheet: { group, type: "string", describe: "The sheet of a workbook, or list in a JSON object" },
  "keep-whitespace": { group, type: "boolean", describe: "Do not trim the prompts" },
} as const;

export const DATASET_OPTIONS = {
  ...PROMPT_OPTIONS,
  label: { group, type: "string", describe: "The column of labels" },
  "positive-label": { group, type: "string", describe: "The label that counts as 1" },
  group: { group, type: "string", describe: "The column of rows that stay in one fold, or none" },
} as const;

export type DataArgs = Partial<Args<typeof DATASET_OPTIONS>>;

export function datasetOptions(args: DataArgs): DatasetOptions {
  const { text, label, group, id, negative, positive, question, decoy, negatives, sheet } = args;
  return {
    ...{ text, label, group, id, negative, positive, question, decoy, negatives, sheet },
    with: args.with,
    positiveLabel: args["positive-label"],
    keepWhitespace: args["keep-whitespace"],
  };
}
