// Pure numbers: no model and no files. Labels are 0 or 1. Labels, groups, folds and scores hold one
// number for each row.
export type { Features, LinearFit } from "./features/design.js";
export { type DenseRows, prepareFeatures, scoreRows } from "./features/standardize.js";
export { TEXT_BASELINES, type TextBaseline, textFeatures } from "./features/text.js";
export { assignFolds, canTrain, type Folds, LEFT_OUT } from "./folds.js";
export { countGroups, type GroupCounts, mergeGroups } from "./groups.js";
export { bootstrapInterval, pAboveZero, signFlipP, wilson } from "./inference.js";
export { auroc, balancedAccuracy, credit, groupAccuracies, shareFlagged, TIE } from "./metrics.js";
export {
  batches,
  type Interval,
  indicesByKey,
  mean,
  type Numbers,
  quantile,
  range,
  standardDeviation,
} from "./numbers.js";
export { type Projection, principalComponents } from "./principal-components.js";
export { fitPlainLogistic } from "./probes/plain-logistic.js";
export {
  createProbe,
  type HeldOut,
  type Probe,
} from "./probes/probe.js";
export { createRandom, type Random } from "./random.js";
export { drawShuffles, type Shuffles } from "./shuffle/draw.js";
export { familyP, type ShuffleTest, shuffleTest } from "./shuffle/shuffle-test.js";
export { stratifiedSplit } from "./split.js";
export { tfidfCosines } from "./tfidf.js";
