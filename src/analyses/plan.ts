import type { Dataset } from "../data/dataset.js";
import type { Position, ReadOptions } from "../model/types.js";
import type { ProbeKind } from "../stats/probes/names.js";
import { type AskedQuestion, planQuestion } from "./answers.js";
import { type Design, planDesign } from "./design.js";
import type { StudyOptions } from "./options.js";
import { type Pacing, pace } from "./pacing.js";
import { planTransfers, type TransferPlan } from "./study/controls/transfer.js";
import { collectWarnings, type Warnings } from "./warnings.js";

/** The options, checked and with their defaults, and all that follows from the data alone. */
export interface Plan {
  design: Design;
  transfers: TransferPlan[];
  probe: ProbeKind;
  question: AskedQuestion | null;
  /** How each model is read. `prepareModel` adds the wording of the question as `suffix`. */
  read: Pick<ReadOptions, "layers" | "site" | "center" | "suffix"> & { positions: Position[] };
  task: Pacing;
  warnings: Warnings;
}

export function planStudy(dataset: Dataset, options: StudyOptions): Plan {
  const { probe = "logistic", positions = ["last"], layers, site, center } = options;
  const question = planQuestion(options.answers, options.answerPrompt);
  const task = pace(options);
  const design = planDesign(dataset, options.seed);
  const warnings = collectWarnings(design.warnings, options.onWarning);
  const read = { layers, site, center, positions: [...new Set(positions)] };
  return { design, transfers: planTransfers(design), probe, question, read, task, warnings };
}
