// Labels are 0 or 1. Labels, groups, folds and scores hold one number per row.
import type { Task } from "../task.js";

export type Numbers = ArrayLike<number>;
export interface Interval {
  low: number;
  high: number;
}

/** Seeded random numbers. */
export interface Random {
  /** Uniform on [0, 1). */
  uniform(): number;
  /** Uniform on 0 to `count - 1`. */
  below(count: number): number;
  normal(): number;
  /** Shuffles in place, as NumPy's legacy `shuffle` does. */
  shuffle<T extends { length: number; [index: number]: unknown }>(items: T): T;
}
export declare function createRandom(seed: number): Random;

/** As a fold: the row is neither trained on nor scored. */
export declare const LEFT_OUT: -1;
/** Numbers groups from 0 in order of appearance, after joining those that share a text. */
export declare function mergeGroups(
  groups: ArrayLike<number | string>,
  texts?: readonly string[],
): Int32Array;
export interface GroupCounts {
  groups: number;
  /** Groups that hold the label with fewer rows: the n of Wilson's interval. */
  withRarerLabel: number;
  /** Every group is one negative row and one positive row. */
  paired: boolean;
}
export declare function countGroups(labels: Numbers, groups: Numbers): GroupCounts;
export interface Folds {
  count: number;
  ofRow: Int32Array;
}
/** Leave one pair out up to 100 pairs; otherwise up to ten seeded, stratified folds of whole groups. */
export declare function assignFolds(labels: Numbers, groups: Numbers, seed: number): Folds;
/** Whether holding out any one fold leaves both labels to train on. */
export declare function canTrain(labels: Numbers, folds: Numbers): boolean;
/** scikit-learn's `train_test_split(test_size=testShare, stratify=labels, random_state=seed)`, as ascending rows. */
export declare function stratifiedSplit(
  labels: Numbers,
  testShare: number,
  seed: number,
): { train: number[]; test: number[] };

/** Row `i` starts at `i * rowStride` (default: `columns`), so one layer of [prompt, layer, width] is a `subarray`. */
export interface DenseRows {
  data: Float32Array | Float64Array;
  rows: number;
  columns: number;
  rowStride?: number;
}
/** Centred rows and decoys, in the form that probes are fitted on. Prepare once for each layer. */
export interface Features {
  readonly rows: number;
  readonly decoys: number;
  readonly penalty: number;
}
/** Centres, and unless `scale` is false z-scores, by the mean and sd of `rows` alone. */
export declare function prepareFeatures(
  rows: DenseRows,
  options?: { decoys?: DenseRows; scale?: boolean },
): Features;
export declare const TEXT_BASELINES: readonly [
  "tokens",
  "tokenPairs",
  "firstToken",
  "lastToken",
  "length",
];
export type TextBaseline = (typeof TEXT_BASELINES)[number];
/** One text baseline's features, from the token ids of each row and each decoy. */
export declare function textFeatures(
  baseline: TextBaseline,
  tokens: readonly Numbers[],
  decoyTokens?: readonly Numbers[],
): Features;

export declare const PROBE_NAMES: readonly ["logistic", "mean-diff", "ridge", "gradient-descent"];
export type ProbeName = (typeof PROBE_NAMES)[number];
/** `score = direction . row + intercept` on raw rows. Above zero means label 1. */
export interface LinearFit {
  direction: Float64Array;
  intercept: number;
}
export interface HeldOut {
  /** NaN for a row that is `LEFT_OUT`; 0 where the other folds lack a label. */
  scores: Float64Array;
  /** NaN for a decoy that is `LEFT_OUT` or whose fold holds no row. */
  decoyScores: Float64Array;
}
/** One kind of probe on one set of features and labels. Its calls share their preparation. */
export interface Probe {
  /** Each row's and each decoy's score from the fit that never saw its fold. Folds are any integers from 0. */
  heldOut(folds: Numbers, decoyFolds?: Numbers): Promise<HeldOut>;
  /** The fit on all rows. */
  fit(): Promise<LinearFit>;
  /** For each fold, the fit that never saw it. */
  fitFolds(folds: Numbers): Promise<Map<number, LinearFit>>;
}
/** Its calls yield to the event loop as they go, and reject once `task.signal` is aborted. */
export declare function createProbe(
  name: ProbeName,
  features: Features,
  labels: Numbers,
  task?: Task,
): Probe;
/** scikit-learn's `LogisticRegression(C=1)` on the rows `train` (default: all), converged. Prepare with `scale: false`. */
export declare function fitPlainLogistic(
  features: Features,
  labels: Numbers,
  train?: readonly number[],
  task?: Task,
): Promise<LinearFit>;
export declare function scoreRows(fit: LinearFit, rows: DenseRows): Float64Array;

/** Scores within this of zero are ties. */
export declare const TIE: number;
export declare function mean(values: Numbers): number;
/** Divides by `n - lostDegrees` (default 0, as NumPy does). */
export declare function standardDeviation(values: Numbers, lostDegrees?: number): number;
/** Linear interpolation, as NumPy's default. */
export declare function quantile(values: Numbers, share: number): number;
/** Per row: 1 right, 0 wrong, 0.5 for a tie, NaN for a NaN score. */
export declare function credit(scores: Numbers, labels: Numbers): Float64Array;
/** The next three skip NaN scores. */
export declare function balancedAccuracy(scores: Numbers, labels: Numbers): number;
export declare function auroc(scores: Numbers, labels: Numbers): number;
/** The share of scores above `TIE`. */
export declare function shareFlagged(scores: Numbers): number;
/** One value per group (numbered from 0), weighted so that their mean is the balanced accuracy. For pairs, the pair's accuracy. */
export declare function groupAccuracies(
  scores: Numbers,
  labels: Numbers,
  groups: Numbers,
): Float64Array;
/** 95%. */
export declare function wilson(share: number, n: number): Interval;
/** One-sided p that the mean is above zero, widened because folds share training rows. */
export declare function pAboveZero(perGroup: Numbers, foldCount: number, floor?: number): number;
/** Two-sided p that the differences are symmetric about zero. */
export declare function signFlipP(differences: Numbers, seed: number, count?: number): number;
/** 95% percentile interval of `statistic` over resamples of the indices 0 to `size - 1`. */
export declare function bootstrapInterval(
  size: number,
  statistic: (sample: Int32Array) => number,
  seed: number,
  count?: number,
): Interval;

/** Label shuffles: draw once, and use at every layer and position. */
export interface Shuffles {
  readonly count: number;
}
/** `count` defaults to 9,999, or 999 above 1,000 rows. No row may be `LEFT_OUT`. */
export declare function drawShuffles(
  labels: Numbers,
  groups: Numbers,
  folds: Numbers,
  options: { seed: number; count?: number },
): Shuffles;
export interface ShuffleTest {
  /** Entry 0 is for the real labels, and the rest for the shuffles. */
  separations: Float64Array;
  /** The shuffles' balanced accuracy: its mean and central 95%. */
  band: Interval & { mean: number };
}
/** For features from `prepareFeatures`. */
export declare function shuffleTest(
  features: Features,
  shuffles: Shuffles,
  task?: Task,
): Promise<ShuffleTest>;
/** One p for each layer's `separations`, against the best layer of each shuffle. */
export declare function familyP(separations: readonly Numbers[]): number[];

/** The TF-IDF cosine of each pair of texts, fitted on all of them with scikit-learn's defaults. */
export declare function tfidfCosines(pairs: readonly (readonly [string, string])[]): number[];

export interface Projection {
  points: [number, number][];
  decoyPoints: [number, number][];
  /** Each component's share of the variance. */
  explained: [number, number];
}
/** Rows and decoys on the first two principal components of the rows. */
export declare function principalComponents(features: Features, task?: Task): Promise<Projection>;
