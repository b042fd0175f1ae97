import { labelSizes } from "./groups.js";
import { indicesByKey, mean, type Numbers, range } from "./numbers.js";

/** Scores within this of zero are ties. */
export const TIE = 1e-6;

/** 1 for a score on its label's side of zero, 0 for one on the other side, and 0.5 for a tie. */
export function creditOf(margin: number): number {
  return (Number(margin > TIE) + Number(margin >= -TIE)) / 2;
}

/** Each row's credit, or NaN where its score is NaN. */
export function credit(scores: Numbers, labels: Numbers): Float64Array {
  return Float64Array.from(scores, (score, row) =>
    Number.isNaN(score) ? Number.NaN : creditOf(labels[row] ? score : -score),
  );
}

/** The mean of the two labels' accuracies. Skips NaN scores. */
export function balancedAccuracy(scores: Numbers, labels: Numbers): number {
  const credits = credit(scores, labels);
  const accuracyOn = (label: number) =>
    mean(credits.filter((value, row) => labels[row] === label && !Number.isNaN(value)));
  return (accuracyOn(0) + accuracyOn(1)) / 2;
}

/**
 * One value for each group, in order of appearance. Their mean is the AUROC, and their spread gives
 * its error: they are DeLong's placements, summed by group.
 *
 * Rows with the same fingerprint look the same to the probe, and count as ties. Their held-out scores
 * differ only by their folds, which order them backwards.
 */
export function aurocByGroup(
  scores: Numbers,
  labels: Numbers,
  groups: Numbers,
  fingerprints: Numbers = [],
): Float64Array {
  const leads = new Float64Array(scores.length);
  addLeads(leads, 1, scores, labels, range(scores.length));
  for (const rows of indicesByKey(fingerprints).values()) {
    if (rows.length > 1) addLeads(leads, -1, scores, labels, rows);
  }
  const sizes = labelSizes(labels);
  const placements = leads.map((lead, row) => 0.5 + lead / (2 * sizes[1 - labels[row]]));
  const auroc = mean(placements.filter((_, row) => labels[row] === 1));
  const members = [...indicesByKey(groups).values()];
  const share = (row: number) => ((placements[row] - auroc) * members.length) / sizes[labels[row]];
  return Float64Array.from(members, (rows) => rows.reduce((sum, row) => sum + share(row), auroc));
}

/** For each of `rows`: how many of the other label are ordered rightly with it, less wrongly. */
function addLeads(
  leads: Float64Array,
  factor: number,
  scores: Numbers,
  labels: Numbers,
  rows: readonly number[],
): void {
  const sorted = rows.toSorted((a, b) => scores[a] - scores[b]);
  for (const label of [0, 1]) {
    const others = sorted.filter((row) => labels[row] !== label).map((row) => scores[row]);
    let below = 0;
    let notAbove = 0;
    for (const row of sorted.filter((row) => labels[row] === label)) {
      while (others[below] < scores[row] - TIE) below++;
      while (others[notAbove] <= scores[row] + TIE) notAbove++;
      leads[row] += factor * (2 * label - 1) * (below - (others.length - notAbove));
    }
  }
}

/** The share of scores that call their row positive. Skips NaN scores. */
export function shareFlagged(scores: Numbers): number {
  const known = Float64Array.from(scores).filter((score) => !Number.isNaN(score));
  return known.filter((score) => score > TIE).length / known.length;
}
