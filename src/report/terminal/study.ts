import type { Check, ModelResult, StudyResult } from "../../analyses/study/result.js";
import { STATUS_NAMES } from "../../wording/controls.js";
import { capitalised, percent } from "../../wording/format.js";
import {
  aurocCell,
  type Definition,
  dataFacts,
  layerAxis,
  layerNumber,
  modelName,
  pCell,
  percentRange,
  shareCell,
} from "../../wording/report/names.js";
import { ANSWERS, OPENING, TERMINAL } from "../../wording/report/study.js";
import { belongsToStep, verdictNotes } from "../../wording/steps.js";
import { VERDICT_WORDS, verdictKey } from "../../wording/verdicts.js";
import { assertResult } from "../arguments.js";
import { answerColumnsOf, hasBothAnswers } from "../files/answer-tables.js";
import { printable } from "../printable.js";
import { bestLayer, evenSample, layersAt, nextStepOf, positionsOf } from "../select.js";
import { blocks, definitions, paragraph, SCREEN_LAYERS, textTable } from "./layout.js";

/** What is established and what to do next, and then each model's layers: about a screen a model. */
export function formatStudy(result: StudyResult): string {
  assertResult(result, "study");
  const { sentence, command } = nextStepOf(result);
  // A command is never wrapped, so that it can be pasted.
  const pasteable = command ? `\n  ${printable(command)}` : "";
  const columns = answerColumnsOf(result);
  return blocks(
    ...result.models.map(answer),
    paragraph(verdictNotes(result).join(" ")),
    paragraph(sentence, `${OPENING.next}: `) + pasteable,
    ...result.models.map((model, index) =>
      `${layerTable(model)}\n${definitions(otherFindings(model, columns[index].answer))}`.trimEnd(),
    ),
    result.comparison !== null && paragraph(result.comparison),
    definitions(dataFacts(result.data)),
  );
}

function answer(model: ModelResult): string {
  const { verdict, steps, summary } = model;
  const name = modelName({ ...model.info, name: model.name });
  const title = VERDICT_WORDS[verdict].name.toUpperCase() + verdictKey(verdict);
  const lines = steps?.map((step) =>
    paragraph(`${step.name}: ${step.sentence}`, `  ${TERMINAL.statuses[step.status].padEnd(6)}`),
  );
  const heading = paragraph(`${name}: ${title}${OPENING.where(bestLayer(model))}`);
  return [heading, ...(lines ?? [paragraph(summary)])].join("\n");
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
    aurocCell(layer.auroc),
    pCell(layer.p),
    shareCell(layer.decoysFlagged),
    layer.verdict,
  ]);
  const header = [layerAxis(all), ...TERMINAL.columns];
  const note = TERMINAL.tableNote(model, best, shown.length, all.length);
  return `${textTable([header, ...rows], "rrrrrrl")}\n${paragraph(note, "  ")}`;
}

/** Checks by status, where the steps do not give it. Those that were not run say why. */
function checkLines(model: ModelResult): Definition[] {
  if (model.steps && ["too-few", "no-signal"].includes(model.verdict)) return [];
  const isUntold = (check: Check) => {
    if (check.status === "not-applicable") return check.subject !== undefined;
    return check.status === "inconclusive" || !belongsToStep(check);
  };
  const untold = bestLayer(model).checks.filter((check) => !model.steps || isUntold(check));
  return Object.entries(STATUS_NAMES).flatMap(([status, name]): Definition[] => {
    const checks = untold.filter((check) => check.status === status);
    if (checks.length === 0) return [];
    const term = capitalised(name);
    if (!status.startsWith("not-")) return [[term, checks.map((check) => check.title).join(", ")]];
    return checks.map((check, i) => [i === 0 ? term : "", `${check.title}: ${check.reason}`]);
  });
}

function otherFindings(model: ModelResult, answerColumn: string): Definition[] {
  const { behaviour } = model;
  const lines = checkLines(model);
  for (const position of positionsOf(model)) {
    if (position === bestLayer(model).position) continue;
    const top = layersAt(model, position).toSorted((a, b) => b.accuracy - a.accuracy)[0];
    lines.push(TERMINAL.otherPosition(top));
  }
  if (behaviour) lines.push([ANSWERS.name, behaviour.sentence]);
  if (hasBothAnswers(model)) lines.push(["", ANSWERS.saved(answerColumn)]);
  return lines;
}
