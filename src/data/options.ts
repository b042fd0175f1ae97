import { z } from "zod";
import { expecting, FLAG, PATH, TEXT } from "../options.js";
import { TASK_OPTIONS, type Task } from "../task.js";

const COLUMN = expecting("a column's name", z.string());
const LABEL = expecting("a label", z.union([z.string(), z.number(), z.boolean()]));
const PATHS = expecting("a path, or a list of paths", z.union([PATH, z.array(PATH).readonly()]));

/** The columns to use, where the usual names do not settle it. Letter case does not matter. */
export const COLUMN_OPTIONS = z.strictObject({
  /** The prompt, in a table with one prompt a row. */
  text: COLUMN.optional(),
  label: COLUMN.optional(),
  /** Rows with the same value stay in one fold. "none" uses no group column. */
  group: COLUMN.optional(),
  /** Names each row, and joins other files to it. "none" numbers the rows. */
  id: COLUMN.optional(),
  /** The two texts of a pair. */
  negative: COLUMN.optional(),
  positive: COLUMN.optional(),
  /** Put before both texts of a pair. "none" puts nothing there. */
  question: COLUMN.optional(),
  /** "none" reads no decoys. */
  decoy: COLUMN.optional(),
  /** Each row's system prompt. "none" reads none. */
  systemColumn: COLUMN.optional(),
  /** The assistant's reply to each prompt. "none" reads none, and keeps answers in the user's turn. */
  responseColumn: COLUMN.optional(),
});

/** How rows become a dataset. */
export const RECORD_OPTIONS = COLUMN_OPTIONS.extend({
  /** The value of the label column that counts as 1. */
  positiveLabel: LABEL.optional(),
  /** Keep each prompt's outer whitespace and line ends. Off for files, on for rows in memory. */
  keepWhitespace: FLAG.optional(),
});

/** How files become a dataset. */
export const DATASET_OPTIONS = RECORD_OPTIONS.extend({
  /** Files whose columns are joined to the data by id: decoys, topic clusters or any others. */
  with: PATHS.optional(),
  /** Files of negative prompts. The data then holds the positive ones. */
  negatives: PATHS.optional(),
  /** The sheet of a workbook, or the list in a JSON object, that holds the data. */
  sheet: TEXT.optional(),
  /** The code page of files that are not Unicode, such as "windows-1251". Detected by default. */
  encoding: TEXT.optional(),
  ...TASK_OPTIONS.shape,
});

/** The first argument of `readDataset` and `readPrompts`. */
export const DATA_PATHS = expecting(
  "a path, or a list of at least one",
  z.union([PATH, z.array(PATH).min(1).readonly()]),
);

/** The first argument of `toDataset`. Its rows are checked as a file's are. */
export const RECORDS = expecting(
  "an array with at least one row",
  z.custom<readonly object[]>((value) => Array.isArray(value) && value.length > 0),
);

export type DataPaths = z.input<typeof DATA_PATHS>;
export type ColumnOptions = z.input<typeof COLUMN_OPTIONS>;
export type RecordOptions = z.input<typeof RECORD_OPTIONS>;
export type DatasetOptions = z.input<typeof DATASET_OPTIONS>;
/** The options of the steps that turn a table into a dataset. */
export type BuildOptions = RecordOptions & Task;
/** The options of a file's reader. A row that is a bare list becomes a cell of `listColumn`. */
export type TableOptions = DatasetOptions & { listColumn?: string };
export type Role = keyof ColumnOptions;
