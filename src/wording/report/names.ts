// How reports write numbers, and what they call layers, positions, baselines and data.
import type { DataSummary } from "../../analyses/result.js";
import type { LayerResult } from "../../analyses/study/result.js";
import type { Position } from "../../model/text/positions.js";
import type { Interval } from "../../stats/index.js";
import { BASELINE_NAMES } from "../baselines.js";
import { counted, layerTitle, percent } from "../format.js";

export type Labels = DataSummary["labels"];

/** A term and what is said of it, for a list of definitions. */
export type Definition = [term: string, text: string];

/** Joins the sentences that apply. */
export function sentences(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

/** The key itself stands in for something that has no words yet. */
export function wordsFor(names: Partial<Record<string, string>>, key: string): string {
  return names[key] ?? key;
}

/** A dash stands for a number that was not measured. */
export function shareCell(share: number | null | undefined): string {
  return typeof share === "number" ? percent(share) : "-";
}

/** "81-97%" */
export function percentRange([low, high]: Interval): string {
  return `${Math.round(100 * low)}-${percent(high)}`;
}

export function pCell(p: number): string {
  return p < 0.001 ? "<0.001" : p.toFixed(3);
}

export function aurocCell(auroc: number | undefined): string {
  return auroc?.toFixed(2) ?? "-";
}

/** "+1.25" */
export function signed(value: number): string {
  return `${value > 0 ? "+" : ""}${value.toFixed(2)}`;
}

export function baselineName({ key, column }: { key: string; column?: string }): string {
  return column === undefined ? wordsFor(BASELINE_NAMES, key) : `Column "${column}"`;
}

const POSITION_NAMES = {
  last: "last token",
  "last-word": "last word",
  mark: "marked token",
  mean: "mean of the tokens",
  reply: "mean of the reply",
  generated: "mean of the generated tokens",
};

export function positionName(position: Position | null): string {
  if (position === null) return "position unknown";
  if (typeof position === "number") return `token ${position}`;
  return position.includes(":") ? `mean of tokens ${position}` : wordsFor(POSITION_NAMES, position);
}

/** A model's name, with its quantization unless the name shows that. */
export function modelName({ name, quantization }: { name: string; quantization?: string }): string {
  const isShown = !quantization || name.toUpperCase().includes(quantization);
  return isShown ? name : `${name} in ${quantization}`;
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

/** “pressured” from “neutral” */
export function labelContrast({ positive, negative }: Labels): string {
  return `“${positive}” from “${negative}”`;
}

/** "100 prompts in 50 pairs, and 50 decoys" */
export function dataSize({ design, rows, groups, decoys }: DataSummary): string {
  const grouping = design === "pairs" ? counted(rows / 2, "pair") : counted(groups, "group");
  const prompts = counted(rows, "prompt") + (design === "rows" ? "" : ` in ${grouping}`);
  return decoys > 0 ? `${prompts}, and ${counted(decoys, "decoy")}` : prompts;
}

/** How the files were understood. */
export function dataFacts(data: DataSummary): Definition[] {
  const { roles, labels, positives, negatives } = data;
  const uses = Object.entries(roles).map(([role, column]) => `${role}: "${column}"`);
  const positive = `positive: "${labels.positive}" (${counted(positives, "row")})`;
  return [
    ["Data", dataSize(data)],
    ["Columns", uses.join(", ") || "none named"],
    ["Labels", `${positive}, negative: "${labels.negative}" (${counted(negatives, "row")})`],
  ];
}
