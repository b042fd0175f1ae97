import type { SavedProbe } from "../artifacts/probe.js";
import type { Dataset } from "../data/dataset.js";

/** Raised whenever a key of a result changes its meaning or goes away. */
export const RESULT_VERSION = 2;

export interface Versioned<Command> {
  command: Command;
  /** Version 1 lacks the keys that are marked as optional, and its verdicts followed looser rules. */
  version: 1 | typeof RESULT_VERSION;
  versions: { residprobe: string; node: string; platform: string };
  warnings: string[];
}

export interface WithProbes {
  /**
   * Fitted on every row: `probes[m][i]` belongs to `models[m].layers[i]`.
   * A copy keeps it, and `JSON.stringify` leaves it out.
   */
  readonly probes: SavedProbe[][];
}

/** How a dataset was understood. */
export interface DataSummary
  extends Pick<Dataset, "design" | "labels" | "roles" | "files" | "options"> {
  rows: number;
  /** After merging groups that share a text. */
  groups: number;
  negatives: number;
  positives: number;
  decoys: number;
}

export interface TokenScore {
  text: string;
  /** Above zero means the positive label. */
  score: number;
}

export interface FoldSettings {
  folds: number;
  /** What is kept whole, and whether each fold is one of those. */
  foldUnit: "pair" | "group";
  leavesOneOut: boolean;
  /** The same in words: "leave one pair out". */
  foldScheme: string;
}

/** The keys that hold sentences. An analysis leaves them to src/wording. */
type SentenceKey =
  | "advice"
  | "comparison"
  | "description"
  | "fillerNote"
  | "foldScheme"
  | "nextStep"
  | "note"
  | "reason"
  | "sentence"
  | "steps"
  | "summary"
  | "title";

/** A result, or a part of one, as an analysis returns it: numbers and codes, with no sentence. */
export type Findings<Result> = Result extends ArrayBufferView | Record<string, never>
  ? Result
  : Result extends readonly unknown[]
    ? { [Index in keyof Result]: Findings<Result[Index]> }
    : Result extends object
      ? {
          [Key in keyof Result as Exclude<Key, SentenceKey | keyof Versioned<unknown>>]: Findings<
            Result[Key]
          >;
        }
      : Result;

/** A result before it gets its version and warnings. */
export type Worded<Result> = Omit<Result, keyof Versioned<unknown>>;
