import { type Turns, withTurns } from "../conversation.js";

/** One labelled prompt. */
export interface Row extends Turns {
  /** Unique among the rows and decoys, and recognisable in the user's file: "pair_01/neutral". */
  id: string;
  text: string;
  label: 0 | 1;
  /** Rows with the same value are never split across folds. A pair's id, for pairs. */
  group: string;
  /** The row's pair, where a group column may join several. Otherwise twins share `group`. */
  pair?: string;
  /** The row's other columns, by name. An empty cell is "". */
  columns: Record<string, string>;
  /** The cells that the file spells otherwise than `columns` or `group` does: "us" for "US". */
  written?: Record<string, string>;
}

/** A look-alike of the positive prompt of `group` that lacks the property being studied. */
export interface Decoy extends Turns {
  id: string;
  text: string;
  group: string;
  /** As for a row. */
  pair?: string;
}

/** A file that a dataset was read from. */
export interface SourceFile {
  path: string;
  sha256: string;
  /** The sheet of a workbook, or the list in a JSON object, that was read. */
  sheet?: string;
  /** The code page that it was read in, unless it is Unicode. */
  encoding?: string;
}

/** Labelled prompts, in the file's order. The order does not depend on which label is 1. */
export interface Dataset {
  /** `pairs`: every row has one twin, of the other label, wherever it lies. */
  design: "pairs" | "groups" | "rows";
  rows: Row[];
  decoys: Decoy[];
  /** The user's own words for labels 0 and 1. */
  labels: { negative: string; positive: string };
  /** The column that was used for each role, such as `{ text: "statement", group: "city" }`. */
  roles: Record<string, string>;
  files: SourceFile[];
  /** The options that the files were read with. */
  options?: Record<string, unknown>;
  warnings: string[];
}

/** The names of the rows' other columns, in order of first appearance. */
export function columnNames(rows: readonly Row[]): Set<string> {
  const names = new Set<string>();
  for (const row of rows) for (const name of Object.keys(row.columns)) names.add(name);
  return names;
}

/** A prompt with an id and no label. */
export interface NamedPrompt extends Turns {
  id: string;
  text: string;
}

/** A row or a decoy, without what a model has no use for. */
export function namedPrompt(prompt: NamedPrompt): NamedPrompt {
  return withTurns({ id: prompt.id, text: prompt.text }, prompt);
}

/** Prompts in the order of their files, with any decoys last. */
export interface Prompts extends Pick<Dataset, "roles" | "files" | "warnings"> {
  prompts: NamedPrompt[];
}
