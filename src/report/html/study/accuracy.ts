import type { LayerResult, ModelResult, StudyResult } from "../../../analyses/study/result.js";
import type { Position } from "../../../model/text/positions.js";
import { withInterval } from "../../../wording/format.js";
import {
  aurocCell,
  baselineName,
  layerAxis,
  layerNumber,
  positionName,
} from "../../../wording/report/names.js";
import { SERIES } from "../../../wording/report/page.js";
import { ACCURACY, CHECKS } from "../../../wording/report/study.js";
import type { Figure } from "../../figures/figure.js";
import { lineChart, type Series } from "../../figures/lines.js";
import { fileSlugs, positionSlug } from "../../files/slugs.js";
import { baselineRows, metricCells } from "../../files/tables.js";
import { baselinesOf, bestLayer, flatBaselines, layersAt, positionsOf } from "../../select.js";
import { figureBlock, table, typeset, verbatim } from "../elements.js";
import { type Html, html } from "../html.js";
import type { Section } from "../page.js";

const BASELINES_DRAWN = 3;
const FAR_BELOW_CHANCE = 0.4;

const MODEL_STYLES = [
  { color: "blue", symbol: "circle" },
  { color: "orange", symbol: "triangle" },
  { color: "green", symbol: "square" },
  { color: "purple", symbol: "diamond" },
] as const;

export function accuracySection({ models, comparison }: StudyResult): Section {
  const slugs = fileSlugs(models.map((model) => model.name));
  const figures = models.flatMap((model, m) =>
    positionsOf(model).map((position) => accuracyFigure(model, position, slugs[m])),
  );
  const ofKnownDepth = models.filter(({ layers }) => layers[0].depth !== null);
  if (ofKnownDepth.length > 1) figures.push(depthFigure(ofKnownDepth));
  const body = html`<p>${ACCURACY.intro}</p>
    ${figures.map((figure) => figureBlock(figure))}
    ${comparison !== null && html`<p>${comparison}</p>`}
    ${models.map((model, m) => baselineTable(model, slugs[m]))}`;
  return { ...ACCURACY, body, figures };
}

function accuracyFigure(model: ModelResult, position: Position | null, slug: string): Figure {
  const layers = layersAt(model, position);
  const shuffled = layers.map((layer) => ({
    x: layerNumber(layer),
    y: (layer.shuffled[0] + layer.shuffled[1]) / 2,
    band: layer.shuffled,
  }));
  const probe = layers.map((layer) => ({
    x: layerNumber(layer),
    y: layer.accuracy,
    band: layer.interval,
  }));
  return lineChart({
    name: `accuracy-${slug}-${positionSlug(position)}`,
    title: `${model.name}, ${positionName(position)}`,
    x: layerAxis(layers),
    yLabel: ACCURACY.axis,
    series: [
      { label: SERIES.shuffled, points: shuffled, color: "muted", style: "band" },
      ...baselineLevels(model, layers),
      ...randomWeights(layers),
      { label: SERIES.probe, points: probe, color: "blue" },
    ],
  });
}

/** The strongest few that are clear of chance, or else one line for the best of them all. */
function baselineLevels(model: ModelResult, layers: LayerResult[]): Series[] {
  const level = (label: string, y: number): Series => {
    const points = layers.map((layer) => ({ x: layerNumber(layer), y }));
    return { label, points, color: "orange", style: "reference" };
  };
  const baselines = flatBaselines(model).toSorted((a, b) => b.accuracy - a.accuracy);
  const drawn = baselines.filter(({ interval }) => interval[0] > 0.5).slice(0, BASELINES_DRAWN);
  if (drawn.length === 0) return [level(ACCURACY.bestBaseline, baselines[0].accuracy)];
  return drawn.map((baseline) => level(baselineName(baseline), baseline.accuracy));
}

/** The best layer, and then every baseline by its AUROC. */
function baselineTable(model: ModelResult, slug: string): Html {
  const best = bestLayer(model);
  const baselines = baselinesOf(model).toSorted((a, b) => (b.auroc ?? 0) - (a.auroc ?? 0));
  const unbeaten = html` <b class="failed">${ACCURACY.unbeaten}</b>`;
  const rows = [
    { ...best, name: html`<b>${ACCURACY.ofProbe(best)}</b>` },
    ...baselines.map((baseline) => ({
      ...baseline,
      name: html`${verbatim(baselineName(baseline))}${best.unbeaten?.includes(baseline.key) && unbeaten}`,
    })),
  ];
  const saved = [{ baseline: "(the probe)", ...metricCells(best) }, ...baselineRows(model)];
  const isHarmless =
    model.related !== undefined &&
    !model.related?.stillBelowChance.length &&
    baselines.some(({ auroc = 1 }) => auroc < FAR_BELOW_CHANCE);
  return html`<h3>${ACCURACY.baselines(model.name)}</h3>
    ${table<(typeof rows)[number]>(
      rows,
      [
        { heading: ACCURACY.baseline, cell: (row) => row.name },
        { heading: CHECKS.accuracy, cell: (row) => typeset(withInterval(row)), numeric: true },
        { heading: CHECKS.auroc, cell: (row) => aurocCell(row.auroc), numeric: true },
      ],
      { name: `baselines-${slug}`, rows: saved },
    )}
    ${isHarmless && html`<p class="note">${ACCURACY.belowChance}</p>`}`;
}

function randomWeights(layers: LayerResult[]): Series[] {
  const points = layers.flatMap((layer) =>
    layer.randomWeights === null ? [] : [{ x: layerNumber(layer), y: layer.randomWeights }],
  );
  if (points.length === 0) return [];
  return [
    { label: baselineName({ key: "randomWeights" }), points, color: "purple", style: "reference" },
  ];
}

function depthFigure(models: ModelResult[]): Figure {
  const series = models.map((model, m) => ({
    label: model.name.split(/[\\/]/).findLast(Boolean) ?? model.name,
    points: layersAt(model).map(({ depth, accuracy }) => ({ x: depth ?? 0, y: accuracy })),
    ...MODEL_STYLES[m % MODEL_STYLES.length],
  }));
  return lineChart({
    name: "models-by-depth",
    title: ACCURACY.byDepth(positionsOf(models[0]).length > 1),
    x: "depth",
    yLabel: ACCURACY.axis,
    series,
  });
}
