import type { SourceFile } from "../../data/dataset.js";
import type { ModelInfo, Position, Site } from "../../model/types.js";
import type { Interval } from "../../stats/index.js";
import type { ProbeKind } from "../../stats/probes/names.js";
import type { Behaviour } from "../behaviour.js";
import type { DataSummary, Estimate, TokenScore, Versioned, WithProbes } from "../result.js";

/** From the weakest to the strongest. */
export const VERDICTS = [
  "too-few",
  "no-signal",
  "fooled-by-decoys",
  "not-above-baselines",
  "incomplete",
  "supported",
] as const;
export type Verdict = (typeof VERDICTS)[number];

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

export interface TransferEstimate extends Estimate {
  /** Accuracy on each held-out value, in the order of `StudyResult.transfer[].values`. */
  byValue: number[];
}

/** What one set of features scored: a layer's residuals, or a baseline. Null: not measured. */
export interface Metrics extends Estimate {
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

export type TextBaselines = Record<TextBaselineName, Baseline & Metrics>;

/** Rows on a layer's first two principal components. */
export interface Projection {
  /** One for each of `StudyResult.plotted`. */
  x: number[];
  y: number[];
  /** The share of the variance along each. */
  explained: [number, number];
}

export interface LayerResult extends Metrics {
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

/** A prompt scored at each of its own tokens, by the probe that never saw it. */
export interface ExamplePrompt {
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
  telling: ExamplePrompt[];
  matched: MatchedOutputs | null;
  behaviour: Behaviour | null;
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
