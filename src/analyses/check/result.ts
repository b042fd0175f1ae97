import type { DataSummary, Versioned } from "../result.js";
import type { TextBaselines, TransferColumn } from "../study/result.js";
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

export interface CheckResult extends Versioned<"check"> {
  /** Labelled prompts: two for each pair. */
  rows: number;
  groups: number;
  data: DataSummary;
  /** The model whose tokenizer was used. */
  tokenizer: string;
  /** Texts that occur more than once. `conflicting`: under both labels. */
  duplicates: { text: string; ids: string[]; conflicting: boolean }[];
  /** In tokens. */
  lengths: { negative: Lengths; positive: Lengths };
  baselines: TextBaselines;
  giveaways: Giveaway[];
  transfer: TransferColumn[];
  /** The answer, in a sentence or two. */
  summary: string;
  /** What to change, most important first. */
  advice: string[];
}
