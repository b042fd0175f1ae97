import type { ReplicateLayer, ReplicateResult } from "../../analyses/replicate/result.js";
import { percent } from "../../wording/format.js";
import { introduction, MATCHED, SERIES } from "../../wording/report/page.js";
import * as words from "../../wording/report/replicate.js";
import type { Figure } from "../figures/figure.js";
import { heldOutChart, VALUES_SHOWN } from "../figures/held-out.js";
import { type LineChart, lineChart, type Point } from "../figures/lines.js";
import { fileSlugs } from "../files/slugs.js";
import { splitCells } from "../files/tables.js";
import { shortLabels, splitAccuracies } from "../select.js";
import { figureBlock, folded, table, typeset, warningList } from "./elements.js";
import { type Html, html } from "./html.js";
import { matchedPairs } from "./matched.js";
import { methodsSection } from "./methods.js";
import type { Page, Section } from "./page.js";

const { ACCURACY, CONTROL_NAMES, DECOYS, TRANSFER } = words;

export function replicatePage(result: ReplicateResult, command?: string): Page {
  const { data } = result;
  return {
    headline: typeset(words.headline(result, shortLabels(data.labels))),
    kind: words.KIND,
    data,
    names: [...result.models.map(({ name }) => name), result.clusters?.column],
    opening: html`<p class="lead">${introduction(data)}</p>
      <p>${typeset(result.summary)}</p>
      ${warningList([...result.warnings, ...result.notRun.map(words.notRunWarning)])}`,
    sections: [
      splitsSection(result),
      decoysSection(result),
      continuationsSection(result),
      clustersSection(result),
      methodsSection({
        ...result,
        command,
        methods: words.methods(result),
        settings: words.settingFacts(result),
      }),
    ],
  };
}

function splitsSection({ models }: ReplicateResult): Section {
  const slugs = fileSlugs(models.map((model) => model.name));
  const figures = models.map(({ name, layers }, m) => {
    const spread = (key: "tenSeeds" | "tenSeedsShuffled") =>
      layers.map(({ layer, [key]: { mean, sd } }): Point => {
        return { x: layer, y: mean, band: [Math.max(0, mean - sd), Math.min(1, mean + sd)] };
      });
    const shuffled = spread("tenSeedsShuffled");
    const halves = layers.map(({ layer, halfSplit }) => ({ x: layer, y: halfSplit }));
    return lineChart({
      name: `accuracy-${slugs[m]}`,
      title: name,
      x: "layer",
      yLabel: ACCURACY.axis,
      series: [
        { label: SERIES.shuffled, points: shuffled, color: "muted", style: "reference" },
        { label: ACCURACY.halfSplit, points: halves, color: "purple", style: "reference" },
        { label: ACCURACY.tenSeeds, points: spread("tenSeeds"), color: "blue" },
      ],
    });
  });
  const body = html`<p>${ACCURACY.intro}</p>
    ${models.map((model, m) => [figureBlock(figures[m]), folded(ACCURACY.table, splitTable(model.layers, `splits-${slugs[m]}`))])}`;
  return { ...ACCURACY, body, figures };
}

function splitTable(layers: ReplicateLayer[], name: string): Html {
  const columns = ACCURACY.splits.map((heading, i) => ({
    heading,
    numeric: true,
    cell: (layer: ReplicateLayer) => percent(splitAccuracies(layer)[i]),
  }));
  return table(layers, [{ heading: ACCURACY.layer, cell: ({ layer }) => layer }, ...columns], {
    name,
    rows: layers.map(splitCells),
  });
}

/** One line across the first model's layers. */
function controlFigure(
  { layers, models }: ReplicateResult,
  label: string,
  shares: number[],
  chart: Pick<LineChart, "name" | "yLabel" | "fromZero" | "compact">,
): Figure {
  const points = layers.map((layer, i) => ({ x: layer, y: shares[i] }));
  const series = [{ label, points, color: "blue" } as const];
  return lineChart({ ...chart, title: models[0].name, x: "layer", series });
}

function decoysSection(result: ReplicateResult): Section | undefined {
  if (!result.decoysFlagged) return undefined;
  const chart = { name: "decoys", yLabel: DECOYS.axis, fromZero: true };
  const figure = controlFigure(result, CONTROL_NAMES.decoysFlagged, result.decoysFlagged, chart);
  const body = html`<p>${DECOYS.intro(result.data.labels)}</p>
    ${figureBlock(figure)}`;
  return { ...DECOYS, body, figures: [figure] };
}

function continuationsSection(result: ReplicateResult): Section {
  const chart = { name: "matched", yLabel: ACCURACY.axis };
  const figure = controlFigure(result, CONTROL_NAMES.outputMatched, result.outputMatched, chart);
  const body = html`<p>${MATCHED.intro}</p>
    ${figureBlock(figure)}
    ${matchedPairs(result.matched, result.data, "matched")}`;
  return { ...MATCHED, body, figures: [figure] };
}

function clustersSection(result: ReplicateResult): Section | undefined {
  const { clusters, clusterTransfer, layers } = result;
  if (!clusters || !clusterTransfer) return undefined;
  const chart = { name: "transfer", yLabel: ACCURACY.axis, compact: true };
  const mean = (v: number) =>
    clusters.accuracy.reduce((sum, row) => sum + row[v], 0) / layers.length;
  const figures = [
    controlFigure(result, TRANSFER.mean, clusterTransfer, chart),
    heldOutChart({
      name: "transfer-by-cluster",
      title: TRANSFER.byCluster(clusters.column),
      values: clusters.values.map(({ value }, v) => ({ value, probe: mean(v) })),
    }),
  ];
  const body = html`<p>${TRANSFER.intro(clusters, VALUES_SHOWN)}</p>
    <div class="panels">${figures.map((figure) => figureBlock(figure))}</div>`;
  return { ...TRANSFER, body, figures };
}
