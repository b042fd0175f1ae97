import type { Estimate, HeldOut } from "../../../stats/index.js";
import { testAboveZero } from "../../../stats/index.js";
import type { Behaviour } from "../../behaviour.js";
import type { ColumnChoice } from "../../columns.js";
import type { Design } from "../../design.js";
import type { Plan, Probed } from "../../plan.js";
import type { Findings } from "../../result.js";
import type { BaselineScore, ProbedBaseline } from "../baselines/index.js";
import { AUROC_FLOOR, leadOverChance } from "../baselines/index.js";
import type { ModelPass } from "../source.js";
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
  /** The baselines that were not beaten, and "chance" if that was not. */
  unbeaten?: string[];
  /** The numbers that it rests on. */
  evidence?: Record<string, number>;
}

/** Set when related rows lay on both sides of the folds, so that guards were added. */
export interface RelatedRows {
  /** The baselines that are below chance even so. */
  stillBelowChance: string[];
  /** A column that keeps them together, or else some words that they share. */
  column: string | null;
  words: string[];
}

/** All that is known before a model's weights are read. */
export interface Wording extends Plan {
  baselines: readonly ProbedBaseline[];
  related: RelatedRows | null;
}

/** The study of one model, as controls see it. */
export interface Study extends Wording {
  columns: ColumnChoice;
  /** Null for imported residuals and in `check`. */
  pass: ModelPass | null;
  behaviour: Findings<Behaviour> | null;
}

/** A layer's held-out results, with what one control measured on it. */
export interface MeasuredLayer<Measured = undefined> extends HeldOut {
  metrics: Metrics;
  byGroup: Float64Array;
  measured: Measured;
  /** No control before this one in the list has settled its verdict. */
  isAhead: boolean;
}

export interface Judgement {
  /** Every layer gets the same number. */
  outcomes: Outcome[];
  /** Keys for the layer's result. */
  keys?: object;
  /** Baselines that the control itself ran. Those of the best layer go into the result. */
  baselines?: Record<string, BaselineScore>;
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
  /**
   * `supported` needs none of its outcomes to fail, and `all` (the default), `one` or `none` of
   * them to pass. What could not be tested is open, and never counts as passed.
   */
  mustPass?: "all" | "one" | "none";
  /** Works out what it needs from the data and from the model's outputs. */
  start(study: Study): ControlRun<Measured>;
}

/** A `judge` that gives each layer one outcome, whatever the others got. */
export function eachLayer(judge: (layer: MeasuredLayer) => Outcome) {
  return (layers: MeasuredLayer[]): Judgement[] =>
    layers.map((layer) => ({ outcomes: [judge(layer)] }));
}

export function everyLayer(
  layers: readonly unknown[],
  outcome: Outcome,
  keys?: object,
): Judgement[] {
  return layers.map(() => ({ outcomes: [outcome], keys }));
}

/** Passed when the whole interval is above chance, and failed when the estimate itself is not. */
export function againstChance({ target }: Design, { accuracy, interval }: Estimate): CheckStatus {
  if (interval[0] > target.chance) return "passed";
  return accuracy > target.chance ? "inconclusive" : "failed";
}

/** Whether each layer's AUROC is reliably above a rival's. `rivalOf` gives that, group by group. */
export function compareLayers(
  design: Design,
  layers: readonly MeasuredLayer[],
  rivalOf: (layer: number, group: number) => number,
): { t: number; bar: number }[] {
  const leads = layers.map(({ byGroup }, layer) =>
    byGroup.map((own, group) => own - rivalOf(layer, group)),
  );
  return testAboveZero(leads, { folds: design.folds.count, floor: AUROC_FLOOR }, design.seed);
}

/** A rival that is not itself ahead of chance need not be beaten. */
export function isRival(design: Design, byGroup: Float64Array): boolean {
  return leadOverChance(design, byGroup, false) > 1;
}
