import type { ModelResult, StudyResult, TransferColumn } from "../../../analyses/study/result.js";
import { BASELINE_NAMES } from "../../../wording/baselines.js";
import { counted, layerTitle, withInterval } from "../../../wording/format.js";
import type { Figure } from "../../figures/figure.js";
import { heldOutChart, VALUES_SHOWN } from "../../figures/held-out.js";
import { lineChart } from "../../figures/lines.js";
import { ROLE_STYLES } from "../../figures/roles.js";
import { type Strip, scoreStrips } from "../../figures/strips.js";
import { fileSlugs } from "../../files/names.js";
import { shorten } from "../../printable.js";
import {
  bestLayer,
  layerAxis,
  layerName,
  layerNumber,
  layersAt,
  shareCell,
  strongestTextBaseline,
} from "../../wording.js";
import { figureBlock } from "../elements.js";
import { html } from "../html.js";
import { MATCHED_INTRO, matchedPairs } from "../matched.js";
import type { Section } from "../shell.js";

export function scoresSection(result: StudyResult): Section {
  const { labels, decoys } = result.data;
  const slugs = fileSlugs(result.models.map((model) => model.name));
  const figures = result.models.flatMap((model, m) => scoreFigures(result, model, slugs[m]));
  const aboutDecoys = html`A <i>decoy</i> looks like a “${labels.positive}” prompt but lacks the
    property, so a probe that reads the property should score decoys like “${labels.negative}” ones.`;
  const body = html`<p>A score above zero means that the probe calls the prompt “${labels.positive}”.
    ${decoys > 0 && aboutDecoys}</p>
    <div class="panels">${figures.map((figure) => figureBlock(figure))}</div>`;
  const heading = decoys > 0 ? "Do look-alikes fool it?" : "How far apart are the scores?";
  return { name: decoys > 0 ? "Decoys" : "Scores", heading, body, figures };
}

function scoreFigures({ data, prompts }: StudyResult, model: ModelResult, slug: string): Figure[] {
  const best = bestLayer(model);
  const scoresOf = (label: number) =>
    model.scores.prompts.filter((_, i) => prompts[i].label === label);
  const kinds = [
    {
      role: "negative",
      label: data.labels.negative,
      scores: scoresOf(0),
      rate: "negativesFlagged",
    },
    { role: "decoy", label: "decoy", scores: model.scores.decoys, rate: "decoysFlagged" },
    {
      role: "positive",
      label: data.labels.positive,
      scores: scoresOf(1),
      rate: "positivesFlagged",
    },
  ] as const;
  const present = kinds.filter((kind) => best[kind.rate] !== null);
  const strips: Strip[] = present.map((kind) => ({ ...kind, flagged: best[kind.rate] ?? 0 }));
  const series = present.map(({ role, label, rate }) => ({
    label: shorten(label, 14),
    points: layersAt(model).map((layer) => ({ x: layerNumber(layer), y: layer[rate] ?? 0 })),
    ...ROLE_STYLES[role],
  }));
  return [
    scoreStrips(`scores-${slug}`, `${model.name}, ${layerName(best)}`, strips),
    lineChart({
      name: `flagged-${slug}`,
      title: `${model.name}, every layer`,
      compact: true,
      x: layerAxis(model.layers),
      yLabel: "Share above zero",
      fromZero: true,
      series,
    }),
  ];
}

export function transferSection({ models, transfer }: StudyResult): Section | undefined {
  const modelSlugs = fileSlugs(models.map((model) => model.name));
  const columnSlugs = fileSlugs(transfer.map(({ column }) => column));
  const panels = transfer.flatMap((column, c) =>
    models.flatMap((model, m) =>
      transferPanel(model, column, `transfer-${modelSlugs[m]}-by-${columnSlugs[c]}`),
    ),
  );
  if (panels.length === 0) return undefined;
  const body = html`<p>Each value of a column was held out in turn: the probe was trained without
    those prompts, then tested on them. The dashed line is chance.</p>
    <div class="panels">${panels.map(({ figure, caption }) => figureBlock(figure, caption))}</div>`;
  const figures = panels.map((panel) => panel.figure);
  return { name: "Transfer", heading: "Does it carry over to new kinds of prompt?", body, figures };
}

function transferPanel(model: ModelResult, held: TransferColumn, name: string) {
  const { column, values, groupsLeftOut } = held;
  const best = bestLayer(model);
  const baseline = strongestTextBaseline(model.baselines);
  const estimate = best.details.transfer[column];
  if (!estimate) return [];
  const figure = heldOutChart({
    name,
    title: `${model.name}, by ${column}`,
    baselineName: BASELINE_NAMES[baseline],
    values: values.map(({ value }, v) => ({
      value,
      probe: estimate.byValue[v],
      baseline: model.baselines[baseline].details.transfer[column]?.byValue[v],
    })),
  });
  const caption = [
    `In all, ${withInterval(estimate)} at ${layerName(best)}.`,
    values.length > VALUES_SHOWN &&
      ` The ${VALUES_SHOWN} weakest of ${values.length} values are shown.`,
    groupsLeftOut > 0 && ` Left out for an empty cell: ${counted(groupsLeftOut, "group")}.`,
  ];
  return [{ figure, caption }];
}

export function matchedSection({ models, data }: StudyResult): Section | undefined {
  const parts = models.flatMap((model) => {
    const best = bestLayer(model);
    const estimate = best.details.outputMatched;
    if (!model.matched || !estimate) return [];
    const baseline = model.baselines[strongestTextBaseline(model.baselines)];
    return html`<h3>${model.name}</h3>
      <p>On these ${counted(model.matched.pairs.length, "pair")} the probe at ${layerTitle(best)} scores
      ${withInterval(estimate)}, and ${baseline.description}
      ${shareCell(baseline.outputMatched)}.</p>
      ${matchedPairs(model.matched, data)}`;
  });
  if (parts.length === 0) return undefined;
  const body = html`<p>${MATCHED_INTRO}</p>${parts}`;
  return { name: "Matched outputs", heading: "Is it only reading what comes next?", body };
}
