import type { ReplicateLayer, ReplicateResult } from "../../../analyses/replicate/result.js";

export const CONTROL_NAMES = {
  decoysFlagged: "Decoys flagged",
  outputMatched: "Matched outputs",
  clusterTransfer: "Held-out clusters",
  secondModel: "Second model",
};

/** The three controls on the first model, for the layer at this index. */
export function controlsAt(result: ReplicateResult, index: number) {
  return {
    decoysFlagged: result.decoysFlagged?.[index],
    outputMatched: result.outputMatched[index],
    clusterTransfer: result.clusterTransfer?.[index],
  };
}

export const SPLIT_HEADINGS = ["50/50", "shuffled", "70/30", "shuffled", "ten seeds", "shuffled"];

/** In the order of `SPLIT_HEADINGS`. */
export function splitAccuracies(layer: ReplicateLayer): number[] {
  return [
    layer.halfSplit,
    layer.halfSplitShuffled,
    layer.firstSeed,
    layer.firstSeedShuffled,
    layer.tenSeeds.mean,
    layer.tenSeedsShuffled.mean,
  ];
}
