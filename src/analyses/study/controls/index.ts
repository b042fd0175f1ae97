import { auroc } from "../../../stats/index.js";
import type { Design } from "../../design.js";
import { estimate } from "../../design.js";
import type { Probed } from "../../plan.js";
import type { TextBaselineName } from "../baselines/index.js";
import type { ControlRun, Metrics, Outcome, Study, Verdict } from "./control.js";
import { VERDICTS } from "./control.js";
import { decoys } from "./decoys.js";
import { matchedOutputs } from "./matched-outputs.js";
import { randomWeights } from "./random-weights.js";
import { shuffledLabels } from "./shuffled-labels.js";
import { textBaselines } from "./text-baselines.js";
import { transfer } from "./transfer.js";
import { unchangedAnswers } from "./unchanged-answers.js";
/** In the order of each layer's `checks`. */
export const CONTROLS = [
  shuffledLabels,
  decoys,
  textBaselines,
  randomWeights,
  matchedOutputs,
  unchangedAnswers,
  transfer,
] as const;

export type CheckKind = (typeof CONTROLS)[number]["kind"];

/** The weakest verdict that any check calls for. */
export function verdictOf(checks: readonly (Outcome & { kind: string })[]): Verdict {
  const ranks = checks.map((check) => VERDICTS.indexOf(verdictAllowedBy(check)));
  return VERDICTS[Math.min(...ranks)];
}

export function verdictAllowedBy({ kind, status }: Outcome & { kind: string }): Verdict {
  const control = CONTROLS.find((known) => known.kind === kind);
  if (status === "failed") return control?.failure ?? "incomplete";
  const isOpen = status === "inconclusive" || (status === "not-run" && !control?.isExtra);
  return isOpen ? "incomplete" : "supported";
}

/** The metrics of a layer or a baseline: those of its held-out scores, and each control's. */
export async function measureMetrics(
  design: Design,
  runs: readonly Pick<ControlRun, "metrics">[],
  probed: Probed,
): Promise<Metrics> {
  const { scores } = probed;
  const metrics = { ...estimate(design, scores), auroc: auroc(scores, design.labels) };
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
): Promise<Record<TextBaselineName, Metrics>> {
  const measured = {} as Record<TextBaselineName, Metrics>;
  for (const baseline of baselines)
    measured[baseline.name] = await measureMetrics(design, runs, baseline);
  return measured;
}
