import {
  auroc,
  groupAccuracies,
  type HeldOut,
  type Probe,
  shareFlagged,
} from "../../stats/index.js";
import type { Design } from "../design.js";
import { estimate } from "../estimate.js";
import { type MatchedPlan, measureMatched } from "./controls/matched-outputs.js";
import { measureTransfer, type TransferPlan } from "./controls/transfer.js";
import type { Metrics } from "./result.js";

/** One probe's held-out results. Layers and baselines are measured in just the same way. */
export interface Measurement extends HeldOut {
  perGroup: Float64Array;
  figures: Metrics;
}

/** The held-out sets that depend on what a model does with the prompts. */
export interface OutputControls {
  matched: MatchedPlan | null;
  /** The rows of the pairs whose answer did not change. */
  unchanged: number[] | null;
}

/** Everything that needs no output from a model. */
export async function measure(
  probe: Probe,
  design: Design,
  transfers: readonly TransferPlan[],
  hasDecoys: boolean,
): Promise<Measurement> {
  const { labels, groups, folds, decoyFolds } = design;
  const { scores, decoyScores } = await probe.heldOut(folds.ofRow, hasDecoys ? decoyFolds : []);
  const transfer = [];
  for (const plan of transfers) {
    transfer.push([plan.column, await measureTransfer(probe, design, plan)] as const);
  }
  const flagged = (label: number) => shareFlagged(scores.filter((_, i) => labels[i] === label));
  const figures: Metrics = {
    ...estimate(design, scores),
    auroc: auroc(scores, labels),
    negativesFlagged: flagged(0),
    decoysFlagged: hasDecoys ? shareFlagged(decoyScores) : null,
    positivesFlagged: flagged(1),
    outputMatched: null,
    answerMatched: null,
    transfer: Object.fromEntries(transfer.map(([column, { accuracy }]) => [column, accuracy])),
    details: { outputMatched: null, answerMatched: null, transfer: Object.fromEntries(transfer) },
  };
  return { scores, decoyScores, perGroup: groupAccuracies(scores, labels, groups), figures };
}

/** The measurement's figures, completed with the controls that need a model's output. */
export async function completeFigures(
  probe: Probe,
  design: Design,
  { figures, scores }: Measurement,
  { matched, unchanged }: OutputControls,
): Promise<Metrics> {
  const outputMatched = matched && (await measureMatched(probe, design, matched));
  const answerMatched = unchanged && estimate(design, scores, unchanged);
  return {
    ...figures,
    outputMatched: outputMatched?.accuracy ?? null,
    answerMatched: answerMatched?.accuracy ?? null,
    details: { ...figures.details, outputMatched, answerMatched },
  };
}
