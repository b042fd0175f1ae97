import type { LayerResult, ModelResult, StudyResult } from "../../analyses/study/result.js";
import { STATUS_NAMES } from "../../wording/controls.js";
import { capitalised, percent } from "../../wording/format.js";
import {
  baselineName,
  type Definition,
  dataFacts,
  layerAxis,
  layerNumber,
  pCell,
  percentRange,
  shareCell,
} from "../../wording/report/names.js";
import { ANSWERS, TERMINAL } from "../../wording/report/study.js";
import { VERDICT_WORDS } from "../../wording/verdicts.js";
import { assertResult } from "../arguments.js";
import { bestLayer, evenSample, layersAt, positionsOf, strongestFlatBaseline } from "../select.js";
import { blocks, definitions, paragraph, SCREEN_LAYERS, textTable } from "./layout.js";

/** About one screen for each model, which starts with the answer. */
export function formatStudy(result: StudyResult): string {
  assertResult(result, "study");
  return blocks(
    ...result.models.map(formatModel),
    result.comparison !== null && paragraph(result.comparison),
    definitions(dataFacts(result.data)),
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
  const header = [layerAxis(all), ...TERMINAL.columns];
  const note = TERMINAL.tableNote(best, shown.length, all.length);
  return `${textTable([header, ...rows], "rrrrrrl")}\n${paragraph(note, "  ")}`;
}

/** Checks by status. Those that were not run say what to add. */
function checkLines(layer: LayerResult): Definition[] {
  return Object.entries(STATUS_NAMES).flatMap(([status, name]): Definition[] => {
    const checks = layer.checks.filter((check) => check.status === status);
    if (checks.length === 0) return [];
    const term = capitalised(name);
    if (status !== "not-run") return [[term, checks.map((check) => check.title).join(", ")]];
    return checks.map((check, i) => [i === 0 ? term : "", `${check.title}: ${check.reason}`]);
  });
}

function comparisonLines(model: ModelResult): Definition[] {
  const { behaviour } = model;
  const { randomWeights } = model.baselines;
  const scores = [strongestFlatBaseline(model)]
    .concat(randomWeights ? { ...randomWeights, key: "randomWeights" } : [])
    .map(({ key, accuracy }) => `${baselineName(key)} ${percent(accuracy)}`);
  const lines: Definition[] = [[TERMINAL.baselines, scores.join(", ")]];
  for (const position of positionsOf(model)) {
    if (position === bestLayer(model).position) continue;
    const top = layersAt(model, position).toSorted((a, b) => b.accuracy - a.accuracy)[0];
    lines.push(TERMINAL.otherPosition(top));
  }
  if (behaviour) lines.push([ANSWERS.name, behaviour.sentence]);
  return lines;
}
