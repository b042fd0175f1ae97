import type { LayerResult, ModelResult, StudyResult } from "../../analyses/study/result.js";
import { BASELINE_NAMES } from "../../wording/baselines.js";
import { STATUS_NAMES } from "../../wording/controls.js";
import { capitalised, percent } from "../../wording/format.js";
import { VERDICT_WORDS } from "../../wording/verdicts.js";
import { checkResult } from "../arguments.js";
import {
  bestLayer,
  evenSample,
  layerAxis,
  layerName,
  layerNumber,
  layersAt,
  pCell,
  percentRange,
  positionName,
  positionsOf,
  shareCell,
  strongestTextBaseline,
} from "../wording.js";
import { formatData } from "./data.js";
import { blocks, definitions, paragraph, SCREEN_LAYERS, textTable } from "./layout.js";

/** About one screen for each model, which starts with the answer. */
export function formatStudy(result: StudyResult): string {
  checkResult(result, "study");
  return blocks(
    ...result.models.map(formatModel),
    result.comparison !== null && paragraph(result.comparison),
    formatData(result.data),
  );
}

function formatModel(model: ModelResult): string {
  const heading = paragraph(`${model.name}: ${VERDICT_WORDS[model.verdict].name.toUpperCase()}`);
  return blocks(
    `${heading}\n${paragraph(model.summary)}`,
    layerTable(model),
    definitions([...checkLines(bestLayer(model)), ...comparisonLines(model)]),
  );
}

/** The best layer, and an even spread of the others at its position. */
function layerTable(model: ModelResult): string {
  const best = bestLayer(model);
  const all = layersAt(model);
  const others = all.filter((layer) => layer !== best);
  const shown = [best, ...evenSample(others, SCREEN_LAYERS - 1)].sort(
    (a, b) => layerNumber(a) - layerNumber(b),
  );
  const rows = shown.map((layer) => [
    `${layer === best ? "* " : ""}${layerNumber(layer)}`,
    percent(layer.accuracy),
    percentRange(layer.interval),
    pCell(layer.p),
    shareCell(layer.decoysFlagged),
    shareCell(layer.outputMatched),
    VERDICT_WORDS[layer.verdict].name,
  ]);
  const header = [layerAxis(all), "accuracy", "interval", "p", "decoys", "matched", "verdict"];
  const extent = shown.length < all.length ? `, ${shown.length} of ${all.length} layers` : "";
  const note = `* Best layer. Read: ${positionName(best.position)}${extent}. Decoys: share flagged.`;
  return `${textTable([header, ...rows], "rrrrrrl")}\n${paragraph(note, "  ")}`;
}

/** Checks by status. Those that were not run say what to add. */
function checkLines(layer: LayerResult): [string, string][] {
  return Object.entries(STATUS_NAMES).flatMap(([status, name]): [string, string][] => {
    const checks = layer.checks.filter((check) => check.status === status);
    if (checks.length === 0) return [];
    const term = capitalised(name);
    if (status !== "not-run") return [[term, checks.map((check) => check.title).join(", ")]];
    return checks.map((check, i) => [i === 0 ? term : "", `${check.title}: ${check.reason}`]);
  });
}

function comparisonLines(model: ModelResult): [string, string][] {
  const { baselines, behaviour } = model;
  const scores = [strongestTextBaseline(baselines), "randomWeights" as const].flatMap((name) =>
    baselines[name] ? [`${BASELINE_NAMES[name]} ${percent(baselines[name].accuracy)}`] : [],
  );
  const lines: [string, string][] = [["Baselines", scores.join(", ")]];
  for (const position of positionsOf(model)) {
    if (position === bestLayer(model).position) continue;
    const top = layersAt(model, position).toSorted((a, b) => b.accuracy - a.accuracy)[0];
    const outcome = `${percent(top.accuracy)}, ${VERDICT_WORDS[top.verdict].name}`;
    lines.push(["Also read", `${layerName(top)}: ${outcome}`]);
  }
  if (behaviour) lines.push(["Answers", behaviour.sentence]);
  return lines;
}
