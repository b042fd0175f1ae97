// The tables in a report's folder, by file name.

import type { ReplicateLayer, ReplicateResult } from "../../analyses/replicate/result.js";
import type { Metrics } from "../../analyses/study/controls/control.js";
import type { LayerResult, ModelResult, StudyResult } from "../../analyses/study/result.js";
import type { Contrast, LayerLens, TracedLayer, TraceResult } from "../../analyses/trace/result.js";
import type { Estimate, Interval } from "../../stats/index.js";
import { baselinesOf, bestLayer, controlsAt } from "../select.js";
import { scoredTexts } from "../twins.js";
import { answerTables } from "./answer-tables.js";
import type { CsvRow } from "./csv.js";

/** Tidy tables: one observation a row, with the model in the first column. */
export function studyTables(result: StudyResult): Record<string, CsvRow[]> {
  const byModel = (rowsOf: (model: ModelResult) => CsvRow[]) =>
    result.models.flatMap((model) => rowsOf(model).map((row) => ({ model: model.name, ...row })));
  return {
    layers: byModel(layerRows),
    steps: byModel(({ steps = [] }) => steps.map((step) => ({ ...step }))),
    checks: byModel(checkRows),
    baselines: byModel(baselineRows),
    transfer: byModel((model) => transferRows(result, model)),
    scores: byModel((model) => scoreRows(result, model)),
    matched: byModel((model) => model.matched?.pairs.map((pair) => ({ ...pair })) ?? []),
    ...answerTables(result),
  };
}

/** An unknown layer or position is an empty cell. */
function placeCells({ position, layer, index }: LayerResult): CsvRow {
  return { position, layer, ...(layer === null && { index }) };
}

export function metricCells(metrics: Estimate & Partial<Metrics>): CsvRow {
  const { accuracy, interval, auroc, negativesFlagged, decoysFlagged, positivesFlagged } = metrics;
  const transfer = Object.entries(metrics.transfer ?? {}).map(([column, share]) => [
    `transfer.${column}`,
    share,
  ]);
  return {
    ...flattened({ accuracy, interval }),
    auroc,
    negativesFlagged,
    decoysFlagged,
    positivesFlagged,
    outputMatched: metrics.outputMatched,
    answerMatched: metrics.answerMatched,
    ...Object.fromEntries(transfer),
  };
}

function layerRows({ layers }: ModelResult): CsvRow[] {
  return layers.map((layer) => ({
    ...placeCells(layer),
    depth: layer.depth,
    verdict: layer.verdict,
    p: layer.p,
    ...metricCells(layer),
    shuffledLow: layer.shuffled[0],
    shuffledHigh: layer.shuffled[1],
    randomWeights: layer.randomWeights,
    unbeaten: layer.unbeaten?.join(" "),
  }));
}

function checkRows({ layers }: ModelResult): CsvRow[] {
  return layers.flatMap((layer) =>
    layer.checks.map(({ title, status, reason, subject, evidence }) => ({
      ...placeCells(layer),
      check: title,
      status,
      reason,
      subject,
      ...evidence,
    })),
  );
}

export function baselineRows(model: ModelResult): CsvRow[] {
  return baselinesOf(model).map((baseline) => ({
    baseline: baseline.key,
    ...metricCells(baseline),
    column: baseline.column,
  }));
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

function scoreRows(result: StudyResult, model: ModelResult): CsvRow[] {
  const place = placeCells(bestLayer(model));
  const texts = scoredTexts({ ...result, models: [model] });
  return texts.map(({ id, group, pair, role, scores: [score], text, messages, columns = {} }) => ({
    ...place,
    id,
    group,
    role,
    label: role === "decoy" ? undefined : result.data.labels[role],
    score,
    text,
    ...(messages && { messages: JSON.stringify(messages) }),
    ...(pair !== undefined && { pair }),
    ...Object.fromEntries(
      Object.entries(columns).map(([name, value]) => [`column.${name}`, value]),
    ),
  }));
}

export function splitCells({ tenSeeds, tenSeedsShuffled, ...splits }: ReplicateLayer): CsvRow {
  return {
    ...splits,
    tenSeedMean: tenSeeds.mean,
    tenSeedSd: tenSeeds.sd,
    tenSeedShuffledMean: tenSeedsShuffled.mean,
    tenSeedShuffledSd: tenSeedsShuffled.sd,
  };
}

export function replicateTables(result: ReplicateResult): Record<string, CsvRow[]> {
  const layers = result.models.flatMap((model, m) =>
    model.layers.map((layer, i) => ({
      model: model.name,
      ...splitCells(layer),
      ...(m === 0 && controlsAt(result, i)),
    })),
  );
  const { clusters } = result;
  const transfer = result.layers.flatMap(
    (layer, i) =>
      clusters?.values.map((value, v) => {
        return { layer, column: clusters.column, ...value, accuracy: clusters.accuracy[i][v] };
      }) ?? [],
  );
  return { layers, transfer, matched: result.matched.pairs.map((pair) => ({ ...pair })) };
}

export function traceTables({
  probes,
  layers,
  patching,
  lens,
}: TraceResult): Record<string, CsvRow[]> {
  return {
    probes: probes.map(flattened),
    attribution: layers.flatMap(attributionRows),
    tokens: layers.flatMap(({ layer, topHeads }) =>
      topHeads.flatMap(({ block, head, tokens }) =>
        tokens.map((token) => ({ layer, block, head, ...token })),
      ),
    ),
    ablation: layers.flatMap(({ layer, ablation: { heads, top, random } }) => [
      { layer, replaced: "top", heads, ...flattened(top) },
      ...random.map((draw) => ({ layer, replaced: "random", heads, ...flattened(draw) })),
    ]),
    patching: patching.layers.map(flattened),
    lens: [
      ...meanRows(lens),
      ...directionRows(layers, "direction"),
      ...directionRows(layers, "meanDifference"),
    ],
  };
}

export function meanRows(lens: LayerLens[]): CsvRow[] {
  return [
    ...lens.flatMap(({ layer, likeliest }) =>
      likeliest.map((token, i) => ({ layer, of: "mean residual", rank: i + 1, ...token })),
    ),
    ...lens.flatMap((row) => contrastRows(row.layer, "difference of means", row)),
  ];
}

export function directionRows(layers: TracedLayer[], of: "direction" | "meanDifference"): CsvRow[] {
  const name = of === "direction" ? "probe" : "mean difference as a direction";
  return layers.flatMap(({ layer, [of]: found }) =>
    found ? contrastRows(layer, name, found) : [],
  );
}

/** An interval becomes two cells. */
export function flattened<Row extends { interval: Interval }>({
  interval: [low, high],
  ...rest
}: Row) {
  return { ...rest, low, high };
}

function attributionRows({ layer, attribution }: TracedLayer): CsvRow[] {
  const row = (part: string, contribution: number, block?: number, head?: number) => {
    return { layer, part, block, head, contribution };
  };
  return [
    row("embedding", attribution.embedding),
    ...attribution.heads.flatMap((parts, block) => [
      ...parts.map((part, head) => row("head", part, block, head)),
      row("mlp", attribution.mlps[block], block),
    ]),
    row("remainder", attribution.remainder),
  ];
}

function contrastRows(layer: number, of: string, contrast: Contrast): CsvRow[] {
  return (["negative", "positive"] as const).flatMap((towards) =>
    contrast[towards].map((text, i) => ({ layer, of, rank: i + 1, text, towards })),
  );
}
