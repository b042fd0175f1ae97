import type { Estimate } from "../../analyses/result.js";
import type {
  LayerResult,
  Metrics,
  ModelResult,
  StudyResult,
} from "../../analyses/study/result.js";
import { bestLayer, TEXT_BASELINES } from "../wording.js";
import type { CsvRow } from "./csv.js";

/** Tidy tables: one observation a row, with the model in the first column. */
export function studyTables(result: StudyResult): Record<string, CsvRow[]> {
  const byModel = (rowsOf: (model: ModelResult) => CsvRow[]) =>
    result.models.flatMap((model) => rowsOf(model).map((row) => ({ model: model.name, ...row })));
  return {
    layers: byModel(layerRows),
    checks: byModel(checkRows),
    baselines: byModel(baselineRows),
    transfer: byModel((model) => transferRows(result, model)),
    scores: byModel((model) => scoreRows(result, model)),
    matched: byModel((model) => model.matched?.pairs.map((pair) => ({ ...pair })) ?? []),
  };
}

/** An unknown layer or position is an empty cell. */
function placeCells({ position, layer, index }: LayerResult): CsvRow {
  return { position, layer, ...(layer === null && { index }) };
}

function estimateCells({ accuracy, interval }: Estimate): CsvRow {
  return { accuracy, low: interval[0], high: interval[1] };
}

function figureCells(figures: Metrics): CsvRow {
  const { auroc, negativesFlagged, decoysFlagged, positivesFlagged } = figures;
  const transfer = Object.entries(figures.transfer).map(([name, share]) => [
    `transfer.${name}`,
    share,
  ]);
  return {
    ...estimateCells(figures),
    auroc,
    negativesFlagged,
    decoysFlagged,
    positivesFlagged,
    outputMatched: figures.outputMatched,
    answerMatched: figures.answerMatched,
    ...Object.fromEntries(transfer),
  };
}

function layerRows({ layers }: ModelResult): CsvRow[] {
  return layers.map((layer) => ({
    ...placeCells(layer),
    depth: layer.depth,
    verdict: layer.verdict,
    p: layer.p,
    ...figureCells(layer),
    shuffledLow: layer.shuffled[0],
    shuffledHigh: layer.shuffled[1],
    randomWeights: layer.randomWeights,
  }));
}

function checkRows({ layers }: ModelResult): CsvRow[] {
  return layers.flatMap((layer) =>
    layer.checks.map(({ title, status, reason }) => ({
      ...placeCells(layer),
      check: title,
      status,
      reason,
    })),
  );
}

function baselineRows({ baselines }: ModelResult): CsvRow[] {
  const rows = TEXT_BASELINES.map((name) => ({ baseline: name, ...figureCells(baselines[name]) }));
  const { randomWeights } = baselines;
  return randomWeights
    ? [...rows, { baseline: "randomWeights", ...estimateCells(randomWeights) }]
    : rows;
}

function transferRows({ transfer }: StudyResult, { layers }: ModelResult): CsvRow[] {
  return layers.flatMap((layer) =>
    transfer.flatMap(({ column, values }) =>
      values.map((value, v) => {
        return {
          ...placeCells(layer),
          column,
          ...value,
          accuracy: layer.details.transfer[column]?.byValue[v],
        };
      }),
    ),
  );
}

function scoreRows({ prompts, decoys, data }: StudyResult, model: ModelResult): CsvRow[] {
  const place = placeCells(bestLayer(model));
  const promptRows = prompts.map(({ id, group, label, text }, i) => {
    const role = label ? "positive" : "negative";
    return {
      ...place,
      id,
      group,
      role,
      label: data.labels[role],
      score: model.scores.prompts[i],
      text,
    };
  });
  const decoyRows = decoys.map(({ id, group, text }, i) => {
    return { ...place, id, group, role: "decoy", score: model.scores.decoys[i], text };
  });
  return [...promptRows, ...decoyRows];
}
