import type { LayerResult, ModelResult, StudyResult } from "../../../analyses/study/result.js";
import type { Position } from "../../../model/text/positions.js";
import { percent } from "../../../wording/format.js";
import {
  baselineName,
  layerAxis,
  layerNumber,
  positionName,
} from "../../../wording/report/names.js";
import { SERIES } from "../../../wording/report/page.js";
import { ACCURACY } from "../../../wording/report/study.js";
import type { Figure } from "../../figures/figure.js";
import { lineChart, type Series } from "../../figures/lines.js";
import { fileSlugs, positionSlug } from "../../files/contents.js";
import { flatBaselines, layersAt, positionsOf } from "../../select.js";
import { figureBlock } from "../elements.js";
import { html } from "../html.js";
import type { Section } from "../page.js";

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
    ${comparison !== null && html`<p>${comparison}</p>`}`;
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

/** One line stands for them all when they score the same, as they do on well-matched pairs. */
function baselineLevels(model: ModelResult, layers: LayerResult[]): Series[] {
  const level = (label: string, y: number): Series => {
    const points = layers.map((layer) => ({ x: layerNumber(layer), y }));
    return { label, points, color: "orange", style: "reference" };
  };
  const baselines = flatBaselines(model);
  const scores = new Set(baselines.map(({ accuracy }) => percent(accuracy)));
  if (scores.size === 1) return [level(ACCURACY.tiedBaselines, baselines[0].accuracy)];
  return baselines.map(({ key, accuracy }) => level(baselineName(key), accuracy));
}

function randomWeights(layers: LayerResult[]): Series[] {
  const points = layers.flatMap((layer) =>
    layer.randomWeights === null ? [] : [{ x: layerNumber(layer), y: layer.randomWeights }],
  );
  if (points.length === 0) return [];
  return [{ label: baselineName("randomWeights"), points, color: "purple", style: "reference" }];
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
