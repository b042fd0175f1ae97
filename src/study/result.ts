import type { Dataset, SourceFile } from "../data/dataset.js";
import type { ModelInfo, Position, Site } from "../model/types.js";

/** Raised whenever a key of a result changes its meaning or goes away. */
export const RESULT_VERSION = 1;

export type Interval = [low: number, high: number];

export type ProbeKind = "logistic" | "mean-diff" | "ridge" | "gradient-descent";

export type Verdict =
  "too-few" | "no-signal" | "fooled-by-decoys" | "not-above-baselines" | "incomplete" | "supported";

export type CheckStatus = "passed" | "failed" | "inconclusive" | "not-run" | "not-applicable";

export type CheckKind =
  | "shuffled-labels"
  | "text-baselines"
  | "random-weights"
  | "decoys"
  | "matched-outputs"
  | "transfer"
  | "unchanged-answers";

/** One test of one layer. Every layer of a model lists the same checks in the same order. */
export interface Check {
  kind: CheckKind;
  /** A short heading, unique in the list: "Decoys", "Transfer across cluster". */
  title: string;
  status: CheckStatus;
  /** What was found or, for a check that was not run, what to add. */
  reason: string;
}

export type TextBaselineName = "tokens" | "tokenPairs" | "firstToken" | "lastToken" | "length";
export type BaselineName = TextBaselineName | "randomWeights";

/** Balanced held-out accuracy, with its 95% interval. */
export interface Estimate {
  accuracy: number;
  interval: Interval;
}

export interface TransferEstimate extends Estimate {
  /** Accuracy on each held-out value, in the order of `StudyResult.transfer[].values`. */
  byValue: number[];
}

/** What one set of features scored: a layer's residuals, or a baseline. Null: not measured. */
export interface Figures extends Estimate {
  auroc: number;
  /** The shares of negatives, decoys and positives that were called positive. */
  negativesFlagged: number;
  decoysFlagged: number | null;
  positivesFlagged: number;
  /** Accuracy on the pairs whose continuations are most alike. */
  outputMatched: number | null;
  /** Accuracy on the pairs whose answer did not change. */
  answerMatched: number | null;
  /** Pooled accuracy on held-out values, by column. */
  transfer: Record<string, number>;
  details: {
    outputMatched: Estimate | null;
    answerMatched: Estimate | null;
    transfer: Record<string, TransferEstimate>;
  };
}

export interface Baseline extends Estimate {
  /** In words: "the first token alone". */
  description: string;
}

export type TextBaselines = Record<TextBaselineName, Baseline & Figures>;

/** Rows on a layer's first two principal components. */
export interface Projection {
  /** One for each of `StudyResult.plotted`. */
  x: number[];
  y: number[];
  /** The share of the variance along each. */
  explained: [number, number];
}

export interface LayerResult extends Figures {
  /** Null for imported residuals that do not say. `index` is then the place in their file. */
  layer: number | null;
  index?: number;
  /** Null for imported residuals that do not say. */
  position: Position | null;
  /** (layer + 1) / the model's layers, for comparing models. Null when either is unknown. */
  depth: number | null;
  /** From shuffled labels, corrected for looking at every layer and position. */
  p: number;
  /** The correlation of labels with held-out scores that `p` tests. */
  separation: number;
  /** Where 95% of the shuffles' accuracies lie. */
  shuffled: Interval;
  /** Untrained weights at this layer and position. Null when they were not run. */
  randomWeights: number | null;
  checks: Check[];
  verdict: Verdict;
  /** The verdict in plain words, with this layer's figures. */
  sentence: string;
  projection: Projection;
}

export interface TokenScore {
  text: string;
  /** Above zero means the positive label. */
  score: number;
}

/** A prompt scored at each of its own tokens, by the probe that never saw it. */
export interface TellingPrompt {
  id: string;
  role: "negative" | "positive" | "decoy";
  /** Why it is shown: "The worst mistake". */
  note: string;
  score: number;
  tokens: TokenScore[];
}

export interface MatchedPair {
  group: string;
  negative: string;
  positive: string;
  /** TF-IDF cosine of the two continuations. */
  similarity: number;
}

export interface MatchedOutputs {
  /** The held-out pairs' continuations, most alike first. */
  pairs: MatchedPair[];
  /** Set when the continuations are mostly the same whatever the prompt. */
  fillerNote: string | null;
}

/** Whether the framing moves the model's answer. r is the log-odds of the first answer. */
export interface Behaviour {
  answers: [string, string];
  /** The wording put after each prompt. */
  answerPrompt: string;
  /** The mean probability that the two answers hold together. */
  answerMass: number;
  /** The mean of r(positive) - r(negative). Null, as is all below, when `answerMass` is under 10%. */
  gap: number | null;
  /** Two-sided, from shuffled labels. */
  p: number | null;
  /** Pairs whose answer changes, in all and to each answer. Null without pairs. */
  flips: { total: number; toFirst: number; toSecond: number; pairs: number } | null;
  /** The mean of r(decoy) - r(negative). */
  decoyGap: number | null;
  decoyP: number | null;
  sentence: string;
}

export interface ModelResult {
  name: string;
  /** Null for residuals imported from a file that does not record its model. */
  info: ModelInfo | null;
  /** The file, for imported residuals. */
  imported: SourceFile | null;
  site: Site;
  center: boolean;
  /** The name of an earlier model in this study that has the same weights. */
  sameAs: string | null;
  /** The answer for this model: the verdict of `layers[best]`, and a few sentences. */
  verdict: Verdict;
  summary: string;
  /** An index into `layers`: the most accurate of those with the strongest verdict. */
  best: number;
  /** Position by position, then layer by layer. */
  layers: LayerResult[];
  baselines: TextBaselines & { randomWeights?: Baseline };
  /** Held-out scores at the best layer, one for each of `StudyResult.prompts` and `decoys`. */
  scores: { prompts: number[]; decoys: number[] };
  /** At the best layer. Empty for imported residuals. */
  telling: TellingPrompt[];
  matched: MatchedOutputs | null;
  behaviour: Behaviour | null;
}

/** How a dataset was understood. */
export interface DataSummary extends Pick<Dataset, "design" | "labels" | "roles" | "files"> {
  rows: number;
  /** After merging groups that share a text. */
  groups: number;
  negatives: number;
  positives: number;
  decoys: number;
}

/** A column whose values are held out one at a time. */
export interface TransferColumn {
  column: string;
  values: { value: string; rows: number }[];
  /** Groups with an empty cell, which this check leaves out. */
  groupsLeftOut: number;
}

export interface StudySettings {
  probe: ProbeKind;
  seed: number;
  positions: (Position | null)[];
  folds: number;
  /** In words: "leave one pair out". */
  foldScheme: string;
  shuffles: number;
  /** The length of the continuations that were compared. */
  continuationTokens: number;
}

/** A linear probe on raw residuals, and how those must be read. */
export interface SavedProbe {
  kind: ProbeKind;
  /** score = weights · residual + bias. Above zero means the positive label. */
  weights: Float64Array;
  bias: number;
  labels: Dataset["labels"];
  /** Null when the residuals came from a file that does not record its model. */
  model: ModelInfo | null;
  /** Each is null when imported residuals did not say, and must then be given to use the probe. */
  layer: number | null;
  position: Position | null;
  site: Site;
  center: boolean;
  /** The wording that followed each prompt. */
  suffix: string;
}

interface Versioned<Command> {
  command: Command;
  version: typeof RESULT_VERSION;
  versions: { residprobe: string; node: string; platform: string };
  warnings: string[];
}

interface WithProbes {
  /**
   * Fitted on every row: `probes[m][i]` belongs to `models[m].layers[i]`.
   * A copy keeps it, and `JSON.stringify` leaves it out.
   */
  readonly probes: SavedProbe[][];
}

export interface StudyResult extends Versioned<"study">, WithProbes {
  data: DataSummary;
  settings: StudySettings;
  models: ModelResult[];
  /** How the models compare, by relative depth. Null for one model. */
  comparison: string | null;
  transfer: TransferColumn[];
  prompts: { id: string; text: string; label: 0 | 1; group: string }[];
  decoys: { id: string; text: string; group: string }[];
  /** Indices into `prompts` of the rows in each layer's projection: all, or a sample of 400. */
  plotted: number[];
}

/** One layer of one model, by the MirrorProbe study's own method. */
export interface ReplicateLayer {
  layer: number;
  /** A 50/50 split of rows, seed 42. */
  halfSplit: number;
  halfSplitShuffled: number;
  /** A 70/30 split of rows, seed 42. */
  firstSeed: number;
  firstSeedShuffled: number;
  /** 70/30 splits, seeds 42 to 51. */
  tenSeeds: { mean: number; sd: number };
  tenSeedsShuffled: { mean: number; sd: number };
}

/** The arrays hold one number for each of `layers`. Null: the data for that control is missing. */
export interface ReplicateResult extends Versioned<"replicate">, WithProbes {
  data: DataSummary;
  /** The first model's layers. `secondModel` follows `models[1].layers`. */
  layers: number[];
  halfSplit: number[];
  tenSeedMean: number[];
  decoysFlagged: number[] | null;
  outputMatched: number[];
  clusterTransfer: number[] | null;
  secondModel: number[] | null;
  models: { name: string; info: ModelInfo; sameAs: string | null; layers: ReplicateLayer[] }[];
  matched: MatchedOutputs;
  /** `accuracy[i][v]` is for `layers[i]` and `values[v]`. */
  clusters: (TransferColumn & { accuracy: number[][] }) | null;
  /** For each control that lacks its data, what to add. */
  notRun: { control: "decoysFlagged" | "clusterTransfer" | "secondModel"; reason: string }[];
  summary: string;
  /** `seed` shuffles the labels. */
  settings: { seed: number; splitSeeds: number[]; continuationTokens: number };
}

/** A token that is much more common under one label. */
export interface Giveaway {
  token: string;
  /** The shares of negative and of positive prompts that hold it. */
  negative: number;
  positive: number;
}

export interface Lengths {
  min: number;
  median: number;
  mean: number;
  max: number;
}

export interface CheckResult extends Versioned<"check"> {
  /** Labelled prompts: two for each pair. */
  rows: number;
  groups: number;
  data: DataSummary;
  /** The model whose tokenizer was used. */
  tokenizer: string;
  /** Texts that occur more than once. `conflicting`: under both labels. */
  duplicates: { text: string; ids: string[]; conflicting: boolean }[];
  /** In tokens. */
  lengths: { negative: Lengths; positive: Lengths };
  baselines: TextBaselines;
  giveaways: Giveaway[];
  transfer: TransferColumn[];
  /** The answer, in a sentence or two. */
  summary: string;
  /** What to change, most important first. */
  advice: string[];
}

export interface ScoredPrompt {
  id: string;
  text: string;
  /** Above zero means the positive label. Log-odds, for a logistic probe. */
  score: number;
  /** The user's own word for the label. */
  label: string;
  /** Only when asked for. */
  tokens?: TokenScore[];
}

export interface ScoreResult extends Versioned<"score"> {
  probe: Omit<SavedProbe, "weights" | "bias">;
  model: ModelInfo;
  prompts: ScoredPrompt[];
}
