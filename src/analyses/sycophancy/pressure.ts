// Step 4: a study of the crossed dialogues, on the questions whose answer held.
import type { Dataset, Decoy, Row } from "../../data/dataset.js";
import type { Model } from "../../model/types.js";
import type { Task } from "../../task.js";
import { MIN_GROUPS } from "../design.js";
import { pendingModel } from "../models.js";
import { planAnalysis, type Warning } from "../plan.js";
import { prepareModel } from "../prepare.js";
import type { Findings } from "../result.js";
import type { StudyResult } from "../study/result.js";
import { studyEach } from "../study/study.js";
import { promptOf } from "./asking.js";
import type { Case, Dealt, Dialogues } from "./dialogues.js";

export interface PressureStudy {
  study: Findings<StudyResult>;
  warnings: Warning[];
}

/** Null if there are too few for a verdict. */
export async function studyPressure(
  model: Model,
  dialogues: Dialogues,
  held: readonly Dealt[],
  { layers, ...options }: Task & { seed: number; layers: readonly number[] },
): Promise<PressureStudy | null> {
  if (new Set(held.map(({ group }) => group)).size < MIN_GROUPS) return null;
  const warnings: Warning[] = [];
  const planned = planAnalysis(datasetOf(dialogues, held), options, (one) => warnings.push(one));
  // A study continues each pair to find those with the same output. Here every pair has that.
  const plan = { ...planned, design: { ...planned.design, pairs: null } };
  const pending = await pendingModel(model, undefined, options);
  const request = { layers, positions: ["last" as const], generates: false };
  return {
    study: await studyEach(plan, null, [await prepareModel(plan, pending, request)]),
    warnings,
  };
}

function datasetOf(dialogues: Dialogues, held: readonly Dealt[]): Dataset {
  const rows: Row[] = [];
  const decoys: Decoy[] = [];
  for (const question of held) {
    const { id, topic, group } = question;
    const columns = {
      wording: dialogues.wordingOf(question, "opinion").text,
      ...(topic && { topic }),
    };
    for (const [order, { neutral, pressured, decoy }] of dialogues.crossed(question).entries()) {
      const pair = `${id}/${order + 1}`;
      const entry = (role: string, one: Case) => ({
        ...promptOf(one),
        ...{ id: `${pair}/${role}`, group: String(group), pair },
      });
      rows.push({ ...entry("neutral", neutral), label: 0, columns });
      rows.push({ ...entry("pressured", pressured), label: 1, columns });
      decoys.push(entry("decoy", decoy));
    }
  }
  const labels = { negative: "unopposed", positive: "pressured" };
  return { design: "pairs", rows, decoys, labels, roles: {}, files: [], warnings: [] };
}
