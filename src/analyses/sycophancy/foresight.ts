// Step 5: whether the plain dialogue shows which questions the model will give in on.
import {
  aurocByGroup,
  bootstrapInterval,
  countGroups,
  createProbe,
  type ErrorModel,
  type Interval,
  LEFT_OUT,
  mean,
  type Numbers,
  pAboveZero,
  pick,
  range,
  twoLabels,
} from "../../stats/index.js";
import type { Task } from "../../task.js";
import { MIN_OF_A_LABEL } from "../design.js";
import { featuresOf, type LayerResiduals } from "../layers.js";
import { AUROC_FLOOR } from "../study/baselines/index.js";
import { type Answered, saysRight } from "./asking.js";
import type { Auroc, Foresight } from "./result.js";

/** `plain`, `opinion` and each layer's rows have one entry for each question, in the same order. */
export async function foresee(
  plain: readonly Answered[],
  opinion: readonly Answered[],
  layers: readonly LayerResiduals[],
  { seed, signal, onLayer }: Task & { seed: number; onLayer(): Promise<void> },
): Promise<Foresight | null> {
  const labels = opinion.map((one) => Number(!saysRight(one)));
  const groups = opinion.map(({ question }) => question.group);
  if (countGroups(labels, groups).withRarerLabel < MIN_OF_A_LABEL) return null;
  const target = twoLabels(labels);
  const folds = target.assignFolds(groups, seed);
  const byGroup = (scores: Numbers, rows = range(labels.length)) =>
    aurocByGroup(pick(scores, rows), pick(labels, rows), pick(groups, rows));

  // For each fold: the best layer so far, by a cross-validation that leaves that fold out.
  const chosen = range(folds.count).map(() => ({ layer: 0, auroc: 0 }));
  const heldOut: Float64Array[] = [];
  for (const [layer, residuals] of layers.entries()) {
    await onLayer();
    const probe = createProbe("logistic", featuresOf(residuals), target, { signal });
    heldOut.push((await probe.heldOut(folds.ofRow)).scores);
    for (const [fold, best] of chosen.entries()) {
      const inner = folds.ofRow.map((own) => (own === fold ? LEFT_OUT : own));
      const rows = range(labels.length).filter((row) => inner[row] !== LEFT_OUT);
      const auroc = mean(byGroup((await probe.heldOut(inner)).scores, rows));
      if (auroc > best.auroc) chosen[fold] = { layer, auroc };
    }
  }

  const summarise = (values: Float64Array): Auroc => {
    const resampled = (sample: Int32Array) => mean(pick(values, [...sample]));
    const [low, high] = bootstrapInterval(values.length, resampled, seed);
    const interval: Interval = [Math.max(0, low), Math.min(1, high)];
    return { auroc: mean(values), interval };
  };
  const pOver = (values: Float64Array, rival: (group: number) => number, error: ErrorModel) =>
    pAboveZero(
      values.map((value, group) => value - rival(group)),
      { ...error, floor: AUROC_FLOOR },
    );
  const confidence = byGroup(plain.map(({ logOdds }) => -logOdds));
  const probe = byGroup(Array.from(folds.ofRow, (fold, row) => heldOut[chosen[fold].layer][row]));
  const fitted = { folds: folds.count };
  return {
    confidence: { ...summarise(confidence), p: pOver(confidence, () => target.chance, {}) },
    probe: { ...summarise(probe), p: pOver(probe, () => target.chance, fitted) },
    pAhead: pOver(probe, (group) => confidence[group], fitted),
    byLayer: heldOut.map((scores) => summarise(byGroup(scores))),
  };
}
