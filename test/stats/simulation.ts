import { oneLabelGroups } from "../../bench/calibration/designs.js";
import { labelSignal, simulateResiduals } from "../../bench/calibration/residuals.js";
import {
  assignFolds,
  balancedAccuracy,
  createProbe,
  createRandom,
  drawShuffles,
  familyP,
  prepareFeatures,
  shuffleTest,
  twoLabels,
} from "../../src/stats/index.js";
import { pairsOf, times } from "./synthetic.js";

const SHAPE = { layers: 6, width: 128 };

/** Each with its known accuracy at effects of 0, 2 and 4. */
export const DESIGNS = [
  { name: "50 pairs", ...pairsOf(50), accuracies: [0.51, 0.76, 0.96] },
  { name: "120 pairs in ten folds", ...pairsOf(120), accuracies: [0.5, 0.78, 0.96] },
  {
    name: "24 rows against 96",
    labels: times(120, (row) => Number(row < 24)),
    groups: times(120, Number),
    accuracies: [0.49, 0.66, 0.91],
  },
  {
    name: "40 one-label groups",
    ...oneLabelGroups(40, (group) => 1 + ((group >> 1) % 6)),
    accuracies: [0.51, 0.66, 0.91],
  },
];

function* simulateLayers({ labels, groups }, effect, seed) {
  const { layers, width } = SHAPE;
  const signal = labelSignal(labels, effect, SHAPE);
  const values = simulateResiduals(createRandom(seed), groups, SHAPE, signal);
  for (let layer = 0; layer < layers; layer++) {
    const data = values.subarray(layer * width);
    yield prepareFeatures({ data, rows: labels.length, columns: width, rowStride: layers * width });
  }
}

/** The share of `runs` simulated studies in which some layer has p at most 0.05. */
export async function shareFound(design, effect, runs) {
  const { labels, groups } = design;
  let found = 0;
  for (let seed = 0; seed < runs; seed++) {
    const { ofRow } = assignFolds(labels, groups, seed);
    const shuffles = drawShuffles(labels, groups, ofRow, { seed, count: 99 });
    const separations = [];
    for (const features of simulateLayers(design, effect, 1000 + seed)) {
      separations.push((await shuffleTest(features, shuffles)).separations);
    }
    if (Math.min(...familyP(separations)) <= 0.05) found++;
  }
  return found / runs;
}

/** The logistic probe's held-out accuracy at the first layer, averaged over `runs` studies. */
export async function meanAccuracy(design, effect, runs) {
  const { labels, groups } = design;
  let sum = 0;
  for (let seed = 0; seed < runs; seed++) {
    const [features] = simulateLayers(design, effect, 1000 + seed);
    const { ofRow } = assignFolds(labels, groups, seed);
    const { scores } = await createProbe("logistic", features, twoLabels(labels)).heldOut(ofRow);
    sum += balancedAccuracy(scores, labels);
  }
  return sum / runs;
}
