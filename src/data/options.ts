/** The columns to use, where the usual names do not settle it. Letter case does not matter. */
export interface ColumnOptions {
  /** The prompt, in a table with one prompt a row. */
  text?: string;
  label?: string;
  /** Rows with the same value stay in one fold. "none" uses no group column. */
  group?: string;
  /** Names each row, and joins other files to it. "none" numbers the rows. */
  id?: string;
  /** The two texts of a pair. */
  negative?: string;
  positive?: string;
  /** Put before both texts of a pair. "none" puts nothing there. */
  question?: string;
  /** "none" reads no decoys. */
  decoy?: string;
}

/** How rows become a dataset. */
export interface RecordOptions extends ColumnOptions {
  /** The value of the label column that counts as 1. */
  positiveLabel?: string;
  /** Keep each prompt's outer whitespace and line ends. Off for files, on for rows in memory. */
  keepWhitespace?: boolean;
}

/** How files become a dataset. */
export interface DatasetOptions extends RecordOptions {
  /** Files whose columns are joined to the data by id: decoys, topic clusters or any others. */
  with?: string | readonly string[];
  /** Files of negative prompts. The data then holds the positive ones. */
  negatives?: string | readonly string[];
  /** The sheet of a workbook, or the list in a JSON object, that holds the data. */
  sheet?: string;
}

export type Role = keyof ColumnOptions;
