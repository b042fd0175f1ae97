import type { DataSummary } from "../analyses/result.js";
import type {
  LayerResult,
  ModelResult,
  TextBaselineName,
  TextBaselines,
} from "../analyses/study/result.js";
import type { Position } from "../model/types.js";
import type { Interval } from "../stats/index.js";
import { BASELINE_NAMES } from "../wording/baselines.js";
import { counted, layerTitle, percent } from "../wording/format.js";

export const TEXT_BASELINES = Object.keys(BASELINE_NAMES).filter(
  (name): name is TextBaselineName => name !== "randomWeights",
);

export function strongestTextBaseline(baselines: TextBaselines): TextBaselineName {
  return TEXT_BASELINES.toSorted((a, b) => baselines[b].accuracy - baselines[a].accuracy)[0];
}

/** A dash stands for a figure that was not measured. */
export function shareCell(share: number | null | undefined): string {
  return typeof share === "number" ? percent(share) : "-";
}

export function percentRange([low, high]: Interval): string {
  return `${Math.round(100 * low)}-${percent(high)}`;
}

export function pCell(p: number): string {
  return p < 0.001 ? "<0.001" : p.toFixed(3);
}

export function signed(value: number): string {
  return `${value > 0 ? "+" : ""}${value.toFixed(2)}`;
}

export function positionName(position: Position | null): string {
  if (position === null) return "position unknown";
  if (typeof position === "number") return `token ${position}`;
  return { last: "last token", "last-word": "last word", mean: "mean of the tokens" }[position];
}

/** "layer 7, last word" */
export function layerName(read: Pick<LayerResult, "layer" | "index" | "position">): string {
  return `${layerTitle(read)}, ${positionName(read.position)}`;
}

/** A layer's number or, where that is unknown, its place in the file that it was imported from. */
export function layerNumber({ layer, index = 0 }: LayerResult): number {
  return layer ?? index;
}

/** What `layerNumber` counts. */
export function layerAxis([{ layer }]: readonly LayerResult[]): "layer" | "entry" {
  return layer === null ? "entry" : "layer";
}

export function bestLayer(model: ModelResult): LayerResult {
  return model.layers[model.best];
}

/** By default, at the position of the model's best layer. */
export function layersAt(model: ModelResult, position = bestLayer(model).position): LayerResult[] {
  return model.layers.filter((layer) => layer.position === position);
}

export function positionsOf(model: ModelResult): (Position | null)[] {
  return [...new Set(model.layers.map((layer) => layer.position))];
}

/** "100 prompts in 50 pairs, and 50 decoys" */
export function dataSize({ design, rows, groups, decoys }: DataSummary): string {
  const grouping = design === "pairs" ? counted(rows / 2, "pair") : counted(groups, "group");
  const prompts = counted(rows, "prompt") + (design === "rows" ? "" : ` in ${grouping}`);
  return decoys > 0 ? `${prompts}, and ${counted(decoys, "decoy")}` : prompts;
}

export function columnsUsed({ roles }: DataSummary): string {
  const uses = Object.entries(roles).map(([role, column]) => `${role}: "${column}"`);
  return uses.join(", ") || "none named";
}

export function labelsUsed({ labels, positives, negatives }: DataSummary): string {
  const positive = `positive: "${labels.positive}" (${counted(positives, "row")})`;
  return `${positive}, negative: "${labels.negative}" (${counted(negatives, "row")})`;
}

/** At most `size` items, evenly spaced from the first to the last. */
export function evenSample<Item>(items: readonly Item[], size: number): Item[] {
  if (items.length <= size) return [...items];
  const step = (items.length - 1) / (size - 1);
  return Array.from({ length: size }, (_, i) => items[Math.round(i * step)]);
}

/** The largest absolute value, among more numbers than a call could take as arguments. */
export function largestSize(values: readonly number[]): number {
  return values.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
}
