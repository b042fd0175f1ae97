import type { Dataset } from "../../../data/dataset.js";
import {
  createProbe,
  type Numbers,
  type Probe,
  pAboveZero,
  TEXT_BASELINES,
  textFeatures,
} from "../../../stats/index.js";
import { BASELINE_MEANINGS } from "../../../wording/baselines.js";
import { capitalised, percent, withInterval } from "../../../wording/format.js";
import { type Design, promptsOf } from "../../design.js";
import type { Plan } from "../../plan.js";
import type { Estimate } from "../../result.js";
import { completeFigures, type Measurement, measure, type OutputControls } from "../measure.js";
import type { Check, TextBaselineName, TextBaselines } from "../result.js";
import { outcomes } from "./outcome.js";

const MIN_GIVEAWAY = 0.55;
/**
 * Intl.Segmenter takes time in proportion to the square of a text's length, so it gets pieces of
 * 1,000 characters at most. They end after a space where there is one.
 */
const PIECE = /.{1,1000}$|.{0,999}\s(?=\S)|.{1,1000}/gsu;

export interface TextBaseline extends Measurement {
  name: TextBaselineName;
  probe: Probe;
}

/** Stands in for the model's tokens when there is no model: words and marks, in their own case. */
export function wordTokens(dataset: Dataset): Int32Array[] {
  const segmenter = new Intl.Segmenter("en", { granularity: "word" });
  const ids = new Map<string, number>();
  const idOf = (word: string) => {
    if (!ids.has(word)) ids.set(word, ids.size);
    return ids.get(word) as number;
  };
  const wordsOf = (piece: string) => Array.from(segmenter.segment(piece), ({ segment }) => segment);
  return promptsOf(dataset).map(({ text }) => {
    const words = (text.match(PIECE) ?? []).flatMap(wordsOf).filter((word) => word !== " ");
    return Int32Array.from(words, idOf);
  });
}

/** The most accurate comes first. */
export async function measureTextBaselines(
  { design, transfers, probe: kind, task }: Plan,
  tokens: readonly Int32Array[],
): Promise<TextBaseline[]> {
  const rows = tokens.slice(0, design.labels.length);
  const decoys = tokens.slice(design.labels.length);
  const baselines: TextBaseline[] = [];
  const report = () => task.step("Probing the text alone", baselines.length, TEXT_BASELINES.length);
  await report();
  for (const name of TEXT_BASELINES) {
    const probe = createProbe(kind, textFeatures(name, rows, decoys), design.labels, task.quiet);
    const measured = await measure(probe, design, transfers, decoys.length > 0);
    baselines.push({ name, probe, ...measured });
    await report();
  }
  return baselines.sort((a, b) => b.figures.accuracy - a.figures.accuracy);
}

export async function describeTextBaselines(
  design: Design,
  baselines: readonly TextBaseline[],
  controls: OutputControls,
): Promise<TextBaselines> {
  const described: Partial<TextBaselines> = {};
  for (const name of TEXT_BASELINES) {
    const baseline = baselines.find((candidate) => candidate.name === name) as TextBaseline;
    const figures = await completeFigures(baseline.probe, design, baseline, controls);
    described[name] = { description: BASELINE_MEANINGS[name], ...figures };
  }
  return described as TextBaselines;
}

/** On large data a baseline can be reliably above chance by too little to matter. */
export function givesAway({ accuracy, interval }: Estimate): boolean {
  return interval[0] > 0.5 && accuracy >= MIN_GIVEAWAY;
}

export function giveawayWarning([best]: readonly TextBaseline[]): string | null {
  if (!givesAway(best.figures)) return null;
  return (
    `The text gives the label away: ${BASELINE_MEANINGS[best.name]} scores ` +
    `${withInterval(best.figures)} with no model. A layer must beat that to show anything more.`
  );
}

/** Whether per-group accuracies are reliably higher than a baseline's. */
export function beats(design: Design, layer: Float64Array, baseline: Numbers, level: number) {
  const differences = layer.map((accuracy, group) => accuracy - baseline[group]);
  return pAboveZero(differences, design.folds.count, 1 / design.groupCount) <= level;
}

export function checkTextBaselines(
  design: Design,
  layer: Measurement,
  baselines: readonly TextBaseline[],
  level: number,
): Check {
  const outcome = outcomes("text-baselines", "Text baselines");
  const unbeaten = baselines.find(
    ({ perGroup }) => !beats(design, layer.perGroup, perGroup, level),
  );
  const { name, figures } = unbeaten ?? baselines[0];
  const score = `${BASELINE_MEANINGS[name]} scores ${percent(figures.accuracy)}`;
  return unbeaten
    ? outcome("failed", `${capitalised(score)}, and this layer is not reliably better.`)
    : outcome("passed", `This layer beats every text baseline. At best, ${score}.`);
}
