import type { ModelInfo } from "../../model/types.js";
import type { TransferColumn } from "../columns.js";
import type { MatchedOutputs } from "../matched-pairs.js";
import type { DataSummary, Versioned, WithProbes } from "../result.js";
/** One layer of one model, by the MirrorProbe study's own method. */
export interface ReplicateLayer {
  layer: number;
  /** A 50/50 split of rows, seed 42. */
  halfSplit: number;
  halfSplitShuffled: number;
  /** A 70/30 split of rows, seed 42. */
  firstSeed: number;
  firstSeedShuffled: number;
  /** 70/30 splits, seeds 42 to 51. */
  tenSeeds: { mean: number; sd: number };
  tenSeedsShuffled: { mean: number; sd: number };
}

/** The arrays hold one number for each of `layers`. Null: the data for that control is missing. */
export interface ReplicateResult extends Versioned<"replicate">, WithProbes {
  data: DataSummary;
  /** The first model's layers. `secondModel` follows `models[1].layers`. */
  layers: number[];
  halfSplit: number[];
  tenSeedMean: number[];
  decoysFlagged: number[] | null;
  outputMatched: number[];
  clusterTransfer: number[] | null;
  secondModel: number[] | null;
  models: { name: string; info: ModelInfo; sameAs: string | null; layers: ReplicateLayer[] }[];
  matched: MatchedOutputs;
  /** `accuracy[i][v]` is for `layers[i]` and `values[v]`. */
  clusters: (TransferColumn & { accuracy: number[][] }) | null;
  /** For each control that lacks its data, what to add. */
  notRun: { control: "decoysFlagged" | "clusterTransfer" | "secondModel"; reason: string }[];
  summary: string;
  /** `seed` shuffles the labels. */
  settings: { seed: number; splitSeeds: number[]; continuationTokens: number };
}
