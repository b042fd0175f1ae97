import { labelSizes, listGroups } from "./groups.js";
import { mean, type Numbers, range } from "./numbers.js";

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
 * One value for each group, in order of appearance, weighted so that their mean is the balanced
 * accuracy. For pairs it is the pair's accuracy.
 */
export function groupAccuracies(scores: Numbers, labels: Numbers, groups: Numbers): Float64Array {
  const credits = credit(scores, labels);
  const sizes = labelSizes(labels);
  const listed = listGroups(labels, groups);
  const weights = sizes.map((size) => listed.length / (2 * size));
  return Float64Array.from(listed, ({ rows }) =>
    rows.reduce((sum, row) => sum + credits[row] * weights[labels[row]], 0),
  );
}

/** The chance that a positive row outscores a negative one, a tie counting half. Skips NaN scores. */
export function auroc(scores: Numbers, labels: Numbers): number {
  const scored = range(scores.length).filter((row) => !Number.isNaN(scores[row]));
  const [negatives, positives] = [0, 1].map((label) => {
    const rows = scored.filter((row) => labels[row] === label);
    return Float64Array.from(rows, (row) => scores[row]).sort();
  });

  let beaten = 0;
  let beatenOrTied = 0;
  let wins = 0;
  for (const score of positives) {
    while (beaten < negatives.length && negatives[beaten] < score - TIE) beaten++;
    while (beatenOrTied < negatives.length && negatives[beatenOrTied] <= score + TIE)
      beatenOrTied++;
    wins += (beaten + beatenOrTied) / 2;
  }
  return wins / (negatives.length * positives.length);
}

/** The share of scores that call their row positive. Skips NaN scores. */
export function shareFlagged(scores: Numbers): number {
  const known = Float64Array.from(scores).filter((score) => !Number.isNaN(score));
  return known.filter((score) => score > TIE).length / known.length;
}
