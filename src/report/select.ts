// Picks out the parts of a result that pages, tables and the terminal show.
import type { ReplicateLayer, ReplicateResult } from "../analyses/replicate/result.js";
import { type Metrics, VERDICTS } from "../analyses/study/controls/control.js";
import type {
  Baseline,
  LayerResult,
  ModelResult,
  NextStep,
  StudyResult,
} from "../analyses/study/result.js";
import type { TopHead } from "../analyses/trace/result.js";
import { totalOf } from "../analyses/trace/summary.js";
import type { Position } from "../model/text/positions.js";
import type { Labels } from "../wording/report/names.js";
import { OPENING } from "../wording/report/study.js";
import { shorten } from "./printable.js";

export function bestLayer(model: ModelResult): LayerResult {
  return model.layers[model.best];
}

/** The layers read at one position: by default, that of the best layer. */
export function layersAt(model: ModelResult, position = bestLayer(model).position): LayerResult[] {
  return model.layers.filter((layer) => layer.position === position);
}

export function positionsOf(model: ModelResult): (Position | null)[] {
  return [...new Set(model.layers.map((layer) => layer.position))];
}

/** A baseline with its key in the result. Only some baselines have all of a layer's metrics. */
export type KeyedBaseline = Baseline & Partial<Metrics> & { key: string };

/** The baselines that were run, in the result's order. */
export function baselinesOf({ baselines }: { baselines: object }): KeyedBaseline[] {
  return Object.entries(baselines).flatMap(([key, baseline]) =>
    baseline ? { ...baseline, key } : [],
  );
}

/** The baselines that score the same at every layer: all but the one with random weights. */
export function flatBaselines(model: ModelResult): KeyedBaseline[] {
  return baselinesOf(model).filter(({ key }) => key !== "randomWeights");
}

/** Of the baselines that also went through transfer and matched outputs. */
export function strongestTextBaseline(model: ModelResult): KeyedBaseline {
  const measured = baselinesOf(model).filter(({ details }) => details);
  return measured.toSorted((a, b) => b.accuracy - a.accuracy)[0];
}

/** The model that got furthest, whose verdict and next step stand for the study's. */
export function leadingModel({ models }: StudyResult): ModelResult {
  const rank = ({ verdict }: ModelResult) => VERDICTS.indexOf(verdict);
  const passed = ({ steps = [] }: ModelResult) =>
    steps.filter(({ status }) => status === "passed").length;
  return models.toSorted((a, b) => rank(b) - rank(a) || passed(b) - passed(a))[0];
}

export function nextStepOf(result: StudyResult): NextStep {
  return leadingModel(result).nextStep ?? { sentence: OPENING.firstVersion, command: null };
}

/** A replication's three controls, for the first model's layer at this index. */
export function controlsAt(result: ReplicateResult, index: number) {
  return {
    decoysFlagged: result.decoysFlagged?.[index],
    outputMatched: result.outputMatched[index],
    clusterTransfer: result.clusterTransfer?.[index],
  };
}

/** For each way to split the rows, the accuracy with real labels and then with shuffled ones. */
export function splitAccuracies(layer: ReplicateLayer): number[] {
  return [
    layer.halfSplit,
    layer.halfSplitShuffled,
    layer.firstSeed,
    layer.firstSeedShuffled,
    layer.tenSeeds.mean,
    layer.tenSeedsShuffled.mean,
  ];
}

const MAIN_TOKENS = 4;

/** The tokens that add most to a head's part, and how much they add together. */
export function mainTokens({ tokens }: TopHead): { texts: string[]; part: number } {
  const main = tokens.filter(({ contribution }) => contribution > 0).slice(0, MAIN_TOKENS);
  return {
    texts: main.map(({ text }) => text),
    part: totalOf(main.map(({ contribution }) => contribution)),
  };
}

/** The labels, cut short enough for a heading. */
export function shortLabels({ negative, positive }: Labels): Labels {
  return { negative: shorten(negative, 24), positive: shorten(positive, 24) };
}

/** At most `size` items, evenly spaced from the first to the last. */
export function evenSample<Item>(items: readonly Item[], size: number): Item[] {
  if (items.length <= size) return [...items];
  const step = (items.length - 1) / (size - 1);
  return Array.from({ length: size }, (_, i) => items[Math.round(i * step)]);
}

/** The largest absolute value. `Math.max(...values)` would overflow the stack on a long list. */
export function largestSize(values: readonly number[]): number {
  return values.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
}
