import { setImmediate } from "node:timers/promises";
import type { Dataset } from "../data/dataset.js";
import type { Estimate, Features, HeldOut, Probe, ProbeKind } from "../stats/index.js";
import { createProbe } from "../stats/index.js";
import type { Task } from "../task.js";
import type { Question } from "./answers.js";
import type { Design, Shortfall } from "./design.js";
import { COMFORTABLE_GROUPS, planDesign } from "./design.js";

/** Something that the user should know at once. A string is one that a reader has already worded. */
export type Warning =
  | string
  | { code: "merged-groups"; named: number; merged: number }
  | { code: "too-few"; shortfall: Shortfall }
  | { code: "few-groups"; groups: number }
  | { code: "conflicts"; ids: string[][] }
  | { code: "giveaway"; baseline: string; estimate: Estimate & { auroc: number; column?: string } }
  | { code: "guarded" }
  | { code: "unpaired"; rows: number }
  | { code: "same-weights"; model: string; sameAs: string }
  | ({ code: "no-answer"; model: string; answerMass: number } & Question)
  | { code: "measured-columns"; columns: string[] }
  | { code: "positive-first"; file: string; ids: string[] }
  | { code: "unrecorded"; file: string; settings: ("selection" | "layers" | "position" | "site")[] }
  | { code: "predates-turns" }
  | { code: "other-weights"; model: string; fittedOn: string }
  | { code: "unverified-probe"; model: string; layer: number | null };

export type Warn = (warning: Warning) => void;

/** A caller's task, in the ways that an analysis uses it. */
export interface Pacing {
  /** For a model, which reports its own progress. */
  forwarded: Task;
  /** For work that is part of a step: it can be cancelled, and reports nothing. */
  quiet: Task;
  /** Reports progress, lets the event loop turn, and rejects if the task was cancelled. */
  step(stage: string, done: number, total: number): Promise<void>;
}

export function pace({ signal, onProgress }: Task): Pacing {
  signal?.throwIfAborted();
  return {
    forwarded: { signal, onProgress },
    quiet: { signal },
    async step(stage, done, total) {
      onProgress?.({ stage, done, total, unit: "steps" });
      await setImmediate();
      signal?.throwIfAborted();
    },
  };
}

/** What every analysis of a dataset starts from. */
export interface Plan {
  design: Design;
  probe: ProbeKind;
  task: Pacing;
  warn: Warn;
}

export function planAnalysis(
  dataset: Dataset,
  options: Task & { seed?: number; probe?: ProbeKind; ignore?: readonly string[] },
  warn: Warn,
): Plan {
  const task = pace(options);
  const design = planDesign(dataset, options.seed, options.ignore);
  const { groupCount, shortfall } = design;
  const named = new Set(dataset.rows.map((row) => row.group)).size;
  dataset.warnings.forEach(warn);
  if (groupCount < named) warn({ code: "merged-groups", named, merged: groupCount });
  if (design.measured.length > 0) warn({ code: "measured-columns", columns: design.measured });
  if (shortfall) warn({ code: "too-few", shortfall });
  else if (groupCount < COMFORTABLE_GROUPS) warn({ code: "few-groups", groups: groupCount });
  return { design, probe: options.probe ?? "logistic", task, warn };
}

/** A probe on these features, and its held-out scores. */
export interface Probed extends HeldOut {
  features: Features;
  probe: Probe;
  /** The AUROC, group by group. */
  byGroup: Float64Array;
}

export async function probeFeatures(
  { design, probe: kind, task }: Plan,
  features: Features,
): Promise<Probed> {
  const probe = createProbe(kind, features, design.target, task.quiet);
  const decoyFolds = features.decoys > 0 ? design.decoyFolds : [];
  const heldOut = await probe.heldOut(design.folds.ofRow, decoyFolds, design.guards);
  const byGroup = design.target.byGroup(heldOut.scores, design.groups, features.fingerprints);
  return { features, probe, ...heldOut, byGroup };
}
