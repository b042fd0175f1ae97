// Kinds of made-up data. Each draws one dataset, and what a study would read from a model.
import type { Model } from "../../dist/index.js";
import { type Random, range } from "../../dist/stats/index.js";
import { type Design, pairs, singleRows } from "./designs.ts";
import { simulatedModel } from "./model.ts";
import { labelSignal, simulateResiduals } from "./residuals.ts";

export const SHAPE = { layers: 3, width: 32 };

const SLOTS = 12;
/** How often each word of a telling text, and a telling column, sides with the label. */
const WORD_AGREEMENT = 0.58;
const COLUMN_AGREEMENT = 0.75;

export interface Simulated extends Design {
  texts: string[];
  column?: number[];
  /** Residuals to import, or a model that gives them. */
  source: Float32Array | Model;
}

export type Simulation = (random: Random) => Simulated;

/** [row][slot]: 0 or 1, which equals the row's label with the chance `agreement`. */
function drawSlots(random: Random, labels: number[], count: number, agreement: number): number[][] {
  return labels.map((label) =>
    range(count).map(() => (random.uniform() < agreement ? label : 1 - label)),
  );
}

/** One of two words in each slot. The row's number keeps texts from being the same. */
function textsOf(slots: number[][]): string[] {
  return slots.map((own, row) => [`n${row}`, ...own.map((bit, i) => "ab"[bit] + i)].join(" "));
}

const idleTexts = (random: Random, { labels }: Design): string[] =>
  textsOf(drawSlots(random, labels, SLOTS, 0.5));

/** Each layer holds each slot along a random direction, with a variance of 1 in all per column. */
function copyOf(random: Random, { groups }: Design, slots: number[][], noise: number) {
  const { layers, width } = SHAPE;
  const directions = range(layers * width).map(() => slots[0].map(random.normal));
  const signal = (row: number, layer: number, column: number) =>
    directions[layer * width + column].reduce((sum, x, i) => sum + x * (2 * slots[row][i] - 1), 0) /
    Math.sqrt(slots[row].length);
  return simulateResiduals(random, groups, SHAPE, signal, noise);
}

/** The words tell the label, and the layers hold the words and nothing else. */
export const copyOfWords =
  (design: Design, noise: number): Simulation =>
  (random) => {
    const slots = drawSlots(random, design.labels, SLOTS, WORD_AGREEMENT);
    return { ...design, texts: textsOf(slots), source: copyOf(random, design, slots, noise) };
  };

/** A two-valued column tells the label, and the layers hold that column and nothing else. */
export const copyOfColumn =
  (design: Design, noise: number): Simulation =>
  (random) => {
    const slots = drawSlots(random, design.labels, 1, COLUMN_AGREEMENT);
    const source = copyOf(random, design, slots, noise);
    return { ...design, texts: idleTexts(random, design), column: slots.flat(), source };
  };

export function withEffect(random: Random, { labels, groups }: Design, effect: number) {
  return simulateResiduals(random, groups, SHAPE, labelSignal(labels, effect, SHAPE));
}

/** Every layer holds the label, and the words say nothing. An effect of 0 is pure noise. */
export const signal =
  (design: Design, effect: number): Simulation =>
  (random) => ({
    ...design,
    texts: idleTexts(random, design),
    source: withEffect(random, design, effect),
  });

/** The same from a model, with an effect for each layer, and one for its untrained copies. */
export const signalInModel =
  (
    design: Design,
    effects: number[],
    untrainedEffect: number,
    sharingNoise = design.groups,
  ): Simulation =>
  (random) => {
    const unit = labelSignal(design.labels, 1, SHAPE);
    const signal = (row: number, layer: number) => effects[layer] * unit(row);
    const residuals = simulateResiduals(random, sharingNoise, SHAPE, signal);
    const untrained = () => withEffect(random, design, untrainedEffect);
    const source = simulatedModel(random, SHAPE, residuals, untrained);
    return { ...design, texts: idleTexts(random, design), source };
  };

/**
 * Each last word ends a positive row of one pair and a negative row of the next, and those two
 * rows share noise. That sets off the guards.
 */
export const noiseInChainedPairs =
  (count: number): Simulation =>
  (random) => {
    const design = pairs(count);
    const ends = design.labels.map((_, row) => ((row + 1) >> 1) % count);
    const texts = ends.map((end, row) => `s${row >> 1} is in e${end}`);
    return { ...design, texts, source: withEffect(random, { ...design, groups: ends }, 0) };
  };

/** Twins share a word and noise, but are given as single rows. That sets off the guards. */
export const noiseInSplitTwins =
  (count: number): Simulation =>
  (random) => ({
    ...singleRows(2 * count),
    texts: range(2 * count).map((row) => `n${row} is in e${row >> 1}`),
    source: withEffect(random, pairs(count), 0),
  });
