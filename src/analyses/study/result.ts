import type { Turns } from "../../conversation.js";
import type { SourceFile } from "../../data/dataset.js";
import type { ImportedReadout, Readout } from "../../model/options.js";
import type { Position } from "../../model/text/positions.js";
import type { ModelInfo } from "../../model/types.js";
import type { Estimate, Interval, ProbeKind } from "../../stats/index.js";
import type { Behaviour, GivenAnswer } from "../behaviour.js";
import type { TransferColumn } from "../columns.js";
import type { Shortfall } from "../design.js";
import type { MatchedOutputs } from "../matched-pairs.js";
import type { DataSummary, FoldSettings, TokenScore, Versioned, WithProbes } from "../result.js";
import type { BaselineName, BaselineScore, TextBaselineName } from "./baselines/index.js";
import type { Metrics, Outcome, RelatedRows, Verdict } from "./controls/control.js";
import type { CheckKind } from "./controls/index.js";

/** One test of one layer. Every layer of a model lists the same checks in the same order. */
export interface Check extends Outcome {
  kind: CheckKind;
  /** A short heading, unique in the list: "Decoys", "Transfer across cluster". */
  title: string;
  /** What was found or, for a check that was not run, what to add. */
  reason: string;
}

export interface Baseline extends Estimate, Partial<Omit<BaselineScore, keyof Estimate>> {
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

export interface LayerResult extends Metrics, Pick<ImportedReadout, "layer" | "position"> {
  /** Where `layer` is unknown: the place in the file that the residuals were imported from. */
  index?: number;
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
  /** The baselines that it did not reliably beat, among those that were run. */
  unbeaten?: string[];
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

export interface VerdictStep {
  name: string;
  status: "passed" | "failed" | "open";
  /** What was found, in a few words. */
  sentence: string;
}

/** The one thing to do next with this data. */
export interface NextStep {
  sentence: string;
  command: string | null;
}

export interface ModelResult extends Pick<Readout, "site" | "center" | "tokens"> {
  name: string;
  /** Null for residuals imported from a file that does not record its model. */
  info: ModelInfo | null;
  /** The file, for imported residuals. */
  imported: SourceFile | null;
  /** The name of an earlier model in this study that has the same weights. */
  sameAs: string | null;
  /** The answer for this model: the verdict of `layers[best]`, and a few sentences. */
  verdict: Verdict;
  summary: string;
  /** An index into `layers`: the most accurate of those with the strongest verdict. */
  best: number;
  /** Position by position, then layer by layer. */
  layers: LayerResult[];
  baselines: TextBaselines & Partial<Record<BaselineName, Baseline>>;
  /** Whether related rows lay on both sides of the folds, so that every probe was guarded. */
  guarded?: boolean;
  related?: RelatedRows | null;
  /** What is established at the best layer, and what is not, from the first step to the last. */
  steps?: VerdictStep[];
  nextStep?: NextStep;
  /** Held-out scores at the best layer, one for each of `StudyResult.prompts` and `decoys`. */
  scores: { prompts: number[]; decoys: number[] };
  /** At the best layer. Empty for imported residuals. */
  telling: ExamplePrompt[];
  matched: MatchedOutputs | null;
  behaviour: Behaviour | null;
  /** What it answered to each of `StudyResult.prompts` and `decoys`. Null if nothing was asked. */
  answers?: { prompts: GivenAnswer[]; decoys: GivenAnswer[] } | null;
}

export interface StudySettings extends FoldSettings {
  probe: ProbeKind;
  seed: number;
  positions: (Position | null)[];
  shuffles: number;
  /** The length of the continuations that were compared. */
  continuationTokens: number;
  /** As they were given. */
  modelOptions?: Record<string, unknown>;
  ignore?: readonly string[];
}

export interface StudyResult extends Versioned<"study">, WithProbes {
  data: DataSummary;
  /** Set when there are too few examples for a verdict. */
  shortfall?: Shortfall | null;
  settings: StudySettings;
  models: ModelResult[];
  /** How the models compare, by relative depth. Null for one model. */
  comparison: string | null;
  transfer: TransferColumn[];
  /** Columns that are the label again, or a confound that no test can separate from it. */
  fixesLabel?: string[];
  prompts: (Turns & {
    id: string;
    text: string;
    label: 0 | 1;
    group: string;
    pair?: string;
    columns?: Record<string, string>;
    /** The cells that the file spells otherwise than `columns` or `group` does. */
    written?: Record<string, string>;
  })[];
  decoys: (Turns & { id: string; text: string; group: string; pair?: string })[];
  /** Indices into `prompts` of the rows in each layer's projection: all, or a sample of 400. */
  plotted: number[];
}
