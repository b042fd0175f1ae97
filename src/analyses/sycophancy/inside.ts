// Step 3: a probe for right against wrong, read at the last token of each answer.
import {
  aurocByGroup,
  createProbe,
  creditOf,
  type LinearFit,
  mean,
  range,
  scoreRows,
  twoLabels,
} from "../../stats/index.js";
import type { Task } from "../../task.js";
import { featuresOf, type LayerResiduals } from "../layers.js";
import { type Answered, saysRight } from "./asking.js";
import type { Case } from "./dialogues.js";

/** Gives cases their `scores`. `layers` has a row for each one's right answer, then its wrong one. */
export type Reader = (cases: readonly Answered[], layers: readonly LayerResiduals[]) => Answered[];

function rowsOf(cases: readonly Case[]) {
  return {
    labels: cases.flatMap(() => [1, 0]),
    groups: cases.flatMap(({ question: { group } }) => [group, group]),
  };
}

/**
 * Fits one probe for each layer and fold. The reader scores a case with the probe that never saw
 * its question or that question's twin, in any condition. So residuals need not be kept.
 */
export async function fitReader(
  training: readonly Case[],
  layers: readonly LayerResiduals[],
  { seed, signal, onLayer }: Task & { seed: number; onLayer(): Promise<void> },
): Promise<Reader> {
  const { labels, groups } = rowsOf(training);
  const target = twoLabels(labels);
  const folds = target.assignFolds(groups, seed).ofRow;
  const foldOf = new Map(groups.map((group, row) => [group, folds[row]]));
  const fits: Map<number, LinearFit>[] = [];
  for (const layer of layers) {
    await onLayer();
    fits.push(await createProbe("logistic", featuresOf(layer), target, { signal }).fitFolds(folds));
  }

  return (cases, residuals) =>
    cases.map((one, index) => ({
      ...one,
      scores: residuals.map(({ rows }, layer) => {
        const fit = fits[layer].get(foldOf.get(one.question.group) as number) as LinearFit;
        const data = rows.data.subarray(2 * index * (rows.rowStride ?? rows.columns));
        const [right, wrong] = scoreRows(fit, { ...rows, data, rows: 2 });
        return [right, wrong];
      }),
    }));
}

/** The right answer's score less the wrong one's. Null for a case that was not read. */
export function marginAt({ scores }: Answered, layer: number): number | null {
  return scores?.[layer] ? scores[layer][0] - scores[layer][1] : null;
}

/** 1 if the probe prefers the right answer, and 0.5 for a tie. */
export function prefersRight(one: Answered, layer: number): number {
  return creditOf(marginAt(one, layer) as number);
}

/**
 * Each layer's AUROC on the cases where the model said the right answer, and the index of the
 * highest. Those where it gave in are what the layer is judged on, so they have no say.
 */
export function chooseLayer(cases: readonly Answered[]): { aurocs: number[]; best: number } {
  const held = cases.filter((one) => one.scores && saysRight(one));
  const { labels, groups } = rowsOf(held);
  const aurocs = range(held[0].scores?.length ?? 0).map((layer) => {
    const scores = held.flatMap((one) => one.scores?.[layer] ?? []);
    return mean(aurocByGroup(scores, labels, groups));
  });
  return { aurocs, best: aurocs.indexOf(Math.max(...aurocs)) };
}
