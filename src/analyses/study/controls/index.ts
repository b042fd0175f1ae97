import { mean } from "../../../stats/index.js";
import type { Design } from "../../design.js";
import { estimate } from "../../design.js";
import type { Probed } from "../../plan.js";
import type { BaselineScore, TextBaselineName } from "../baselines/index.js";
import { baselineControl } from "./baselines.js";
import type { ControlRun, Metrics, Outcome, Study, Verdict } from "./control.js";
import { VERDICTS } from "./control.js";
import { decoys } from "./decoys.js";
import { matchedOutputs } from "./matched-outputs.js";
import { randomWeights } from "./random-weights.js";
import { relatedRows } from "./related-rows.js";
import { shuffledLabels } from "./shuffled-labels.js";
import { transfer } from "./transfer.js";
import { unchangedAnswers } from "./unchanged-answers.js";
/** In the order of each layer's `checks`. A costly control runs only while a layer is still ahead. */
export const CONTROLS = [
  shuffledLabels,
  relatedRows,
  decoys,
  baselineControl("text-baselines"),
  baselineControl("word-meanings"),
  baselineControl("surprisal"),
  randomWeights,
  matchedOutputs,
  unchangedAnswers,
  transfer,
] as const;

export type CheckKind = (typeof CONTROLS)[number]["kind"];

type Checked = Outcome & { kind: string };

/** The weakest verdict that any check calls for. */
export function verdictOf(checks: readonly Checked[]): Verdict {
  const ranks = checks.map((check) => VERDICTS.indexOf(verdictAllowedBy(check, checks)));
  return VERDICTS[Math.min(...ranks)];
}

export function verdictAllowedBy({ kind, status }: Checked, checks: readonly Checked[]): Verdict {
  const control = CONTROLS.find((known) => known.kind === kind);
  if (status === "failed") return control?.failure ?? "incomplete";
  const hasPassed = (check: Checked) => check.kind === kind && check.status === "passed";
  const isMet = { all: status === "passed", one: checks.some(hasPassed), none: true };
  return isMet[control?.mustPass ?? "all"] ? "supported" : "incomplete";
}

/** The metrics of a layer or a baseline: those of its held-out scores, and each control's. */
export async function measureMetrics(
  design: Design,
  runs: readonly Pick<ControlRun, "metrics">[],
  probed: Probed,
): Promise<Metrics> {
  const { scores, byGroup } = probed;
  const metrics = { ...estimate(design, scores), auroc: mean(byGroup) };
  const details = {};
  for (const run of runs) {
    const own = await run.metrics?.(probed);
    Object.assign(metrics, own);
    Object.assign(details, own?.details);
  }
  return { ...metrics, details } as Metrics;
}

/** Each baseline's metrics, by its name. */
export async function measureBaselines(
  { design, baselines }: Study,
  runs: readonly Pick<ControlRun, "metrics">[],
): Promise<Record<TextBaselineName, Metrics & BaselineScore>> {
  const measured = {} as Record<TextBaselineName, Metrics & BaselineScore>;
  for (const baseline of baselines) {
    measured[baseline.name as TextBaselineName] = {
      ...(await measureMetrics(design, runs, baseline)),
      ...baseline.score,
    };
  }
  return measured;
}
