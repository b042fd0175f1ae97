import type { ColumnChoice, TransferColumn } from "../columns.js";
import type { Duplicate, Shortfall } from "../design.js";
import type { DataSummary, Versioned } from "../result.js";
import type { BaselineName } from "../study/baselines/index.js";
import type { RelatedRows } from "../study/controls/control.js";
import type { Baseline, TextBaselines } from "../study/result.js";
/** A token that is much more common under one label. */
export interface Giveaway {
  token: string;
  /** The shares of negative and of positive prompts that hold it. */
  negative: number;
  positive: number;
}

export interface Lengths {
  min: number;
  median: number;
  mean: number;
  max: number;
}

/** A baseline's name means that it gives the label away. */
export type Problem =
  | "conflicts"
  | "too-few"
  | "words"
  | "related-rows"
  | "fixes-label"
  | "easy-decoys"
  | "no-decoys"
  | "no-columns"
  | BaselineName;

export interface CheckResult extends Versioned<"check"> {
  /** Labelled prompts: two for each pair. */
  rows: number;
  groups: number;
  data: DataSummary;
  /** The model whose tokenizer was used. */
  tokenizer: string;
  duplicates: Duplicate[];
  /** In tokens. */
  lengths: { negative: Lengths; positive: Lengths };
  baselines: TextBaselines & Partial<Record<BaselineName, Baseline>>;
  /** The baselines that give the label away, the strongest first. */
  leaks: BaselineName[];
  giveaways: Giveaway[];
  transfer: TransferColumn[];
  skippedColumns: ColumnChoice["skipped"];
  /** These three are as in a study. */
  fixesLabel: string[];
  guarded: boolean;
  related: RelatedRows | null;
  /** Set when there are too few examples to tell. */
  shortfall: Shortfall | null;
  /** What is wrong with the data, most important first. `advice` says what to do about each. */
  problems: Problem[];
  /** The answer, in a sentence or two. */
  summary: string;
  /** What to change, most important first. */
  advice: string[];
}
