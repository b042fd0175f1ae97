import type { Estimate, HeldOut, Numbers } from "../../../stats/index.js";
import { ALPHA, pAboveZero } from "../../../stats/index.js";
import type { Design } from "../../design.js";
import type { Plan, Probed } from "../../plan.js";
import type { ProbedBaseline } from "../baselines/index.js";
import type { ResidualSource } from "../source.js";
/** From the weakest to the strongest. */
export const VERDICTS = [
  "too-few",
  "no-signal",
  "fooled-by-decoys",
  "not-above-baselines",
  "incomplete",
  "supported",
] as const;

export type Verdict = (typeof VERDICTS)[number];

export type CheckStatus = "passed" | "failed" | "inconclusive" | "not-run" | "not-applicable";

export interface TransferEstimate extends Estimate {
  /** Accuracy on each held-out value, in the order of `StudyResult.transfer[].values`. */
  byValue: number[];
}

/** What one set of features scored: a layer's residuals, or a baseline. Null: not measured. */
export interface Metrics extends Estimate {
  auroc: number;
  /** The shares of negatives, decoys and positives that were called positive. */
  negativesFlagged: number;
  decoysFlagged: number | null;
  positivesFlagged: number;
  /** Accuracy on the pairs whose continuations are most alike. */
  outputMatched: number | null;
  /** Accuracy on the pairs whose answer did not change. */
  answerMatched: number | null;
  /** Pooled accuracy on held-out values, by column. */
  transfer: Record<string, number>;
  details: {
    outputMatched: Estimate | null;
    answerMatched: Estimate | null;
    transfer: Record<string, TransferEstimate>;
  };
}

/** How one layer fared in one check. */
export interface Outcome {
  status: CheckStatus;
  /** Why, where the status alone does not say: "needs-pairs", "needs-model". */
  code?: string;
  /** The column or the baseline that it is about. */
  subject?: string;
  /** The numbers that it rests on. */
  evidence?: Record<string, number>;
}

/** The study of one model, as controls see it. */
export interface Study extends Plan {
  baselines: readonly ProbedBaseline[];
  /** Null in `check`, which measures baselines and judges no layer. */
  source: ResidualSource | null;
}

/** A layer's held-out results, with what one control measured on it. */
export interface MeasuredLayer<Measured = undefined> extends HeldOut {
  metrics: Metrics;
  measured: Measured;
  /** From the controls before this one in the list. */
  checks: (Outcome & { kind: string })[];
}

export interface Judgement {
  /** Every layer gets the same number. */
  outcomes: Outcome[];
  /** Keys for the layer's result. */
  keys?: object;
  /** Baselines that differ from layer to layer. */
  baselines?: Record<string, Estimate>;
}

type Eventually<Value> = Value | Promise<Value>;

/** A control at work on one model. */
export interface ControlRun<Measured = undefined> {
  /** Its keys in the metrics of each layer and each baseline. */
  metrics?(probed: Probed): Eventually<Partial<Omit<Metrics, "details">> & { details?: object }>;
  /** Whatever else it needs from a layer, whose features are then dropped. */
  measure?(probed: Probed): Eventually<Measured>;
  /** Judges all layers at once, so that it can allow for how many there are. */
  judge(layers: MeasuredLayer<Measured>[]): Eventually<Judgement[]>;
  /** Keys for the model's result. */
  keys?: object;
}

/** A test of one other explanation for a probe's accuracy. */
export interface Control<Kind extends string = string, Measured = undefined> {
  kind: Kind;
  /** The verdict of a layer that fails it. Default: `incomplete`. */
  failure?: Verdict;
  /** It stands in the way of `supported` only once it has run. */
  isExtra?: boolean;
  /** Works out what it needs from the data and from the model's outputs. */
  start(study: Study): ControlRun<Measured>;
}

/** A `judge` that gives each layer one outcome, whatever the others got. */
export function eachLayer(judge: (layer: MeasuredLayer, level: number) => Outcome) {
  return (layers: MeasuredLayer[]): Judgement[] =>
    layers.map((layer) => ({ outcomes: [judge(layer, ALPHA / layers.length)] }));
}

/** Passed when the whole interval is above chance, and failed when the estimate itself is not. */
export function againstChance({ target }: Design, { accuracy, interval }: Estimate): CheckStatus {
  if (interval[0] > target.chance) return "passed";
  return accuracy > target.chance ? "inconclusive" : "failed";
}

/** The one-sided p that held-out scores are more accurate than a baseline is, group by group. */
export function pOfBeating(design: Design, scores: Numbers, baseline: Numbers): number {
  const differences = design.target
    .byGroup(scores, design.groups)
    .map((own, group) => own - baseline[group]);
  return pAboveZero(differences, design.folds.count, 1 / design.groupCount);
}
