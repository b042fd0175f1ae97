import type { Readout } from "../../model/options.js";
import type { ModelInfo } from "../../model/types.js";
import type { Estimate, Interval } from "../../stats/index.js";
import type { Behaviour } from "../behaviour.js";
import type { DataSummary, FoldSettings, Versioned } from "../result.js";
import type { LayerResult } from "../study/result.js";

export interface TraceResult extends Versioned<"trace"> {
  data: DataSummary;
  model: ModelInfo;
  settings: FoldSettings &
    Pick<Readout, "position" | "suffix"> & {
      seed: number;
      /** Whether the traced layer was picked for its accuracy, and not named by the caller. */
      isBestLayer: boolean;
    };
  /** The held-out accuracy of each layer that was considered. */
  probes: (Estimate & { layer: number })[];
  /** One for each traced layer. */
  layers: TracedLayer[];
  behaviour: Behaviour;
  patching: Patching;
  /** One for each layer of the model. */
  lens: LayerLens[];
}

export interface Head {
  block: number;
  head: number;
}

export interface TracedLayer extends Estimate {
  layer: number;
  attribution: Attribution;
  /** Largest contribution first. */
  topHeads: TopHead[];
  ablation: Ablation;
  /** The logit lens on the direction of the probe that was fitted on every row. */
  direction: Contrast;
  /** The same on the difference of the two labels' means, which is more often readable. */
  meanDifference?: Contrast;
  /** What `study` makes of this layer, with the same options. */
  study?: Pick<LayerResult, "verdict" | "sentence" | "unbeaten">;
  sentence: string;
}

/** Each number is a part of the positive twin's held-out score minus the negative's, on average. */
export interface Attribution {
  /** The whole, which the rest add up to. */
  gap: number;
  embedding: number;
  /** [block][head] */
  heads: number[][];
  /** [block] */
  mlps: number[];
  /** What the parts leave over: the engine's rounding. */
  remainder: number;
}

export interface TopHead extends Head {
  contribution: number;
  interval: Interval;
  /** The tokens through which most of it came, largest in size first. */
  tokens: ReadToken[];
  /** The rest of `contribution`. */
  otherTokens: number;
  /** The pair in which the head's part is nearest to its mean: negative twin, then positive. */
  example: { pair: string; twins: ReadToken[][] };
}

/** In a list for all pairs, `attention` is a mean over rows and `contribution` a part of the gap. */
export interface ReadToken {
  text: string;
  attention: number;
  contribution: number;
}

/** What the same held-out probes score once some heads are replaced by their mean. */
export interface Ablated extends Estimate {
  gap: number;
}

export interface Ablation {
  /** How many heads were replaced. */
  heads: number;
  top: Ablated;
  /** One for each draw of as many other heads. */
  random: Ablated[];
}

export interface Patching {
  /** How many pairs were patched. */
  pairs: number;
  /** Empty when there is no gap to trace. `share` is the part of the gap that moved. */
  layers: { layer: number; share: number; interval: Interval }[];
  sentence: string;
}

/** The tokens whose logits lean furthest to each label. */
export interface Contrast {
  negative: string[];
  positive: string[];
}

export interface LayerLens extends Contrast {
  layer: number;
  /** The likeliest tokens at the mean residual. */
  likeliest: { text: string; probability: number }[];
}
