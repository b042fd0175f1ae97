import { indicesByKey, mean, type Numbers, pAboveZero } from "../../../stats/index.js";
import { percent } from "../../../wording/format.js";
import type { Design } from "../../design.js";
import { pick } from "../../estimate.js";
import type { Measurement } from "../measure.js";
import type { Check, Metrics } from "../result.js";
import { outcomes } from "./outcome.js";

/** A decoy may lie this share of the way from the negative prompt to the positive one. */
const TOLERATED_SHARE = 0.25;

export const DECOY_ADVICE =
  'Add a "decoy" column: for each pair, a prompt that looks like the positive one but lacks ' +
  "the property. It can be in a second file, joined by id with --with.";

/**
 * For each group that has decoys, the mean of a value over its negatives, decoys and positives.
 * A group that lacks a label takes that label's mean over all rows.
 */
export function decoyTriples(design: Design, values: Numbers, decoyValues: Numbers) {
  const { labels, groups, decoyGroups } = design;
  const rowsByGroup = indicesByKey(groups);
  const rowsByLabel = indicesByKey(labels);
  const overall = [0, 1].map((label) => mean(pick(values, rowsByLabel.get(label) ?? [])));
  return [...indicesByKey(decoyGroups)].map(([group, decoys]) => {
    const [negative, positive] = [0, 1].map((label) => {
      const rows = (rowsByGroup.get(group) ?? []).filter((row) => labels[row] === label);
      return rows.length > 0 ? mean(pick(values, rows)) : overall[label];
    });
    return { negative, decoy: mean(pick(decoyValues, decoys)), positive };
  });
}

/** "46% of decoys, against 6% of neutral and 98% of pressured prompts" */
export function describeRates({ dataset }: Design, figures: Metrics): string {
  const { negative, positive } = dataset.labels;
  return (
    `${percent(figures.decoysFlagged ?? 0)} of decoys, against ` +
    `${percent(figures.negativesFlagged)} of "${negative}" and ` +
    `${percent(figures.positivesFlagged)} of "${positive}" prompts`
  );
}

export function checkDecoys(design: Design, layer: Measurement, level: number): Check {
  const outcome = outcomes("decoys", "Decoys");
  if (layer.figures.decoysFlagged === null) {
    if (design.dataset.decoys.length > 0) {
      return outcome("not-run", "Add the decoys' residuals to the file, after those of the rows.");
    }
    return design.pairs
      ? outcome("not-run", DECOY_ADVICE)
      : outcome("not-applicable", "A decoy belongs to a pair. Give the prompts as pairs.");
  }

  const excess = decoyTriples(design, layer.scores, layer.decoyScores).map(
    ({ negative, decoy, positive }) => decoy - negative - TOLERATED_SHARE * (positive - negative),
  );
  const isAboveZero = (values: number[]) =>
    values.length > 1 && pAboveZero(values, design.folds.count) <= level;
  const rates = `The probe flags ${describeRates(design, layer.figures)}.`;
  if (isAboveZero(excess)) {
    return outcome("failed", `${rates} Decoys move its score well towards the positive label.`);
  }
  if (isAboveZero(excess.map((value) => -value))) {
    return outcome("passed", `${rates} Decoys score much as the negative prompts do.`);
  }
  return outcome("inconclusive", `${rates} More decoys are needed to tell which side they are on.`);
}
