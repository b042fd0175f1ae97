import type { LayerResult, ModelResult, StudyResult } from "../../../analyses/study/result.js";
import type { Position } from "../../../model/types.js";
import { BASELINE_NAMES } from "../../../wording/baselines.js";
import { percent } from "../../../wording/format.js";
import type { Figure } from "../../figures/figure.js";
import { lineChart, type Series } from "../../figures/lines.js";
import { fileSlugs, positionSlug } from "../../files/names.js";
import {
  layerAxis,
  layerNumber,
  layersAt,
  positionName,
  positionsOf,
  TEXT_BASELINES,
} from "../../wording.js";
import { figureBlock } from "../elements.js";
import { html } from "../html.js";
import type { Section } from "../shell.js";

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
  const body = html`<p>The solid line is the probe, with its 95% interval. It means little until it
    clears the grey band, which is what shuffled labels score by luck, and the dashed
    <i>baselines</i>, which are probes that get no help from the trained model. A <i>bag of
    tokens</i>, for one, sees only which words and word pieces occur.</p>
    ${figures.map((figure) => figureBlock(figure))}
    ${comparison !== null && html`<p>${comparison}</p>`}`;
  return { name: "Accuracy", heading: "How well does each layer tell them apart?", body, figures };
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
    yLabel: "Balanced held-out accuracy",
    series: [
      { label: "Shuffled labels", points: shuffled, color: "muted", style: "band" },
      ...textBaselines(model, layers),
      ...randomWeights(layers),
      { label: "Probe", points: probe, color: "blue" },
    ],
  });
}

/** One line stands for them all when they score the same, as they do on well-matched pairs. */
function textBaselines({ baselines }: ModelResult, layers: LayerResult[]): Series[] {
  const level = (label: string, y: number): Series => {
    const points = layers.map((layer) => ({ x: layerNumber(layer), y }));
    return { label, points, color: "orange", style: "reference" };
  };
  const scores = new Set(TEXT_BASELINES.map((name) => percent(baselines[name].accuracy)));
  if (scores.size === 1) return [level("Text baselines", baselines.tokens.accuracy)];
  return TEXT_BASELINES.map((name) => level(BASELINE_NAMES[name], baselines[name].accuracy));
}

function randomWeights(layers: LayerResult[]): Series[] {
  const points = layers.flatMap((layer) =>
    layer.randomWeights === null ? [] : [{ x: layerNumber(layer), y: layer.randomWeights }],
  );
  if (points.length === 0) return [];
  return [{ label: BASELINE_NAMES.randomWeights, points, color: "purple", style: "reference" }];
}

function depthFigure(models: ModelResult[]): Figure {
  const series = models.map((model, m) => ({
    label: model.name.split(/[\\/]/).findLast(Boolean) ?? model.name,
    points: layersAt(model).map(({ depth, accuracy }) => ({ x: depth ?? 0, y: accuracy })),
    ...MODEL_STYLES[m % MODEL_STYLES.length],
  }));
  const several = positionsOf(models[0]).length > 1;
  return lineChart({
    name: "models-by-depth",
    title: `The models side by side${several ? ", each at its best position" : ""}`,
    x: "depth",
    yLabel: "Balanced held-out accuracy",
    series,
  });
}
