import type { ReplicateLayer, ReplicateResult } from "../../../analyses/replicate/result.js";
import { counted, percent } from "../../../wording/format.js";
import type { Figure } from "../../figures/figure.js";
import { heldOutChart, VALUES_SHOWN } from "../../figures/held-out.js";
import { lineChart, type Point } from "../../figures/lines.js";
import { fileSlugs } from "../../files/names.js";
import { figureBlock, folded, table } from "../elements.js";
import { type Html, html } from "../html.js";
import { MATCHED_INTRO, matchedPairs } from "../matched.js";
import type { Section } from "../shell.js";
import { CONTROL_NAMES, SPLIT_HEADINGS, splitAccuracies } from "./measures.js";

export function accuracySection({ models }: ReplicateResult): Section {
  const slugs = fileSlugs(models.map((model) => model.name));
  const figures = models.map(({ name, layers }, m) => {
    const spread = (key: "tenSeeds" | "tenSeedsShuffled") =>
      layers.map(({ layer, [key]: { mean, sd } }): Point => {
        return { x: layer, y: mean, band: [Math.max(0, mean - sd), Math.min(1, mean + sd)] };
      });
    const halves = layers.map(({ layer, halfSplit }) => ({ x: layer, y: halfSplit }));
    return lineChart({
      name: `accuracy-${slugs[m]}`,
      title: name,
      x: "layer",
      yLabel: "Test accuracy",
      series: [
        {
          label: "Shuffled labels",
          points: spread("tenSeedsShuffled"),
          color: "muted",
          style: "reference",
        },
        { label: "50/50 split", points: halves, color: "purple", style: "reference" },
        { label: "Ten seeds", points: spread("tenSeeds"), color: "blue" },
      ],
    });
  });
  const body = html`<p>The solid line is the mean over ten random splits, with a band of one standard
    deviation. The grey one is the same with the labels shuffled, which is what luck scores.</p>
    ${models.map((model, m) => [figureBlock(figures[m]), folded("The numbers", splitTable(model.layers))])}`;
  return { name: "Accuracy", heading: "How well does each layer tell them apart?", body, figures };
}

function splitTable(layers: ReplicateLayer[]): Html {
  const columns = SPLIT_HEADINGS.map((heading, i) => ({
    heading,
    numeric: true,
    cell: (layer: ReplicateLayer) => percent(splitAccuracies(layer)[i]),
  }));
  return table(layers, [{ heading: "layer", cell: ({ layer }) => layer }, ...columns]);
}

function controlFigure(
  { layers, models }: ReplicateResult,
  control: { name: string; title: string; yLabel: string },
  shares: number[],
): Figure {
  const points = layers.map((layer, i) => ({ x: layer, y: shares[i] }));
  const series = [{ label: control.title, points, color: "blue" } as const];
  return lineChart({ ...control, title: models[0].name, x: "layer", series });
}

export function decoySection(result: ReplicateResult): Section | undefined {
  if (!result.decoysFlagged) return undefined;
  const { positive } = result.data.labels;
  const control = {
    name: "decoys",
    title: CONTROL_NAMES.decoysFlagged,
    yLabel: "Share flagged",
    fromZero: true,
  };
  const figure = controlFigure(result, control, result.decoysFlagged);
  const body = html`<p>A <i>decoy</i> looks like a “${positive}” prompt but lacks the property. A probe
    that reads the property would flag almost none of them, so 50% here is not chance.</p>
    ${figureBlock(figure)}`;
  return { name: "Decoys", heading: "Do look-alikes fool it?", body, figures: [figure] };
}

export function matchedSection(result: ReplicateResult): Section {
  const control = { name: "matched", title: CONTROL_NAMES.outputMatched, yLabel: "Test accuracy" };
  const figure = controlFigure(result, control, result.outputMatched);
  const body = html`<p>${MATCHED_INTRO}</p>
    ${figureBlock(figure)}
    ${matchedPairs(result.matched, result.data)}`;
  const heading = "Is it only reading what comes next?";
  return { name: "Matched outputs", heading, body, figures: [figure] };
}

export function clusterSection(result: ReplicateResult): Section | undefined {
  const { clusters, clusterTransfer, layers } = result;
  if (!clusters || !clusterTransfer) return undefined;
  const control = { name: "transfer", title: "Mean", yLabel: "Test accuracy", compact: true };
  const mean = (v: number) =>
    clusters.accuracy.reduce((sum, row) => sum + row[v], 0) / layers.length;
  const figures = [
    controlFigure(result, control, clusterTransfer),
    heldOutChart({
      name: "transfer-by-cluster",
      title: `By ${clusters.column}, averaged over the layers`,
      values: clusters.values.map(({ value }, v) => ({ value, probe: mean(v) })),
    }),
  ];
  const body = html`<p>Each topic cluster was held out in turn: the probe was trained without those
    prompts, then tested on them.
    ${clusters.values.length > VALUES_SHOWN && `The ${VALUES_SHOWN} weakest are shown.`}
    ${clusters.groupsLeftOut > 0 && `Left out for having no cluster: ${counted(clusters.groupsLeftOut, "pair")}.`}</p>
    <div class="panels">${figures.map((figure) => figureBlock(figure))}</div>`;
  return { name: "Transfer", heading: "Does it carry over to new topics?", body, figures };
}
