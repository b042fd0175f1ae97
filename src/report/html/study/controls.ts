import type { TransferColumn } from "../../../analyses/columns.js";
import type { ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { baselineName, layerAxis, layerName, layerNumber } from "../../../wording/report/names.js";
import { DECOYS, MATCHED } from "../../../wording/report/page.js";
import {
  ANSWERS,
  answerFacts,
  matchedScores,
  SCORES,
  TRANSFER,
} from "../../../wording/report/study.js";
import type { Figure } from "../../figures/figure.js";
import { heldOutChart, VALUES_SHOWN } from "../../figures/held-out.js";
import { lineChart } from "../../figures/lines.js";
import { type Strip, scoreStrips } from "../../figures/strips.js";
import { answerColumnsOf, hasBothAnswers } from "../../files/answer-tables.js";
import { fileSlugs } from "../../files/slugs.js";
import { ROLE_STYLES } from "../../palette.js";
import { shorten } from "../../printable.js";
import { bestLayer, layersAt, strongestTextBaseline } from "../../select.js";
import { facts, figureBlock, verbatim } from "../elements.js";
import { html } from "../html.js";
import { matchedPairs } from "../matched.js";
import type { Section } from "../page.js";

export function scoresSection(result: StudyResult): Section {
  const { labels, decoys } = result.data;
  const slugs = fileSlugs(result.models.map((model) => model.name));
  const figures = result.models.flatMap((model, m) => scoreFigures(result, model, slugs[m]));
  const body = html`<p>${SCORES.intro(labels, decoys > 0)}</p>
    <div class="panels">${figures.map((figure) => figureBlock(figure))}</div>`;
  return { ...(decoys > 0 ? DECOYS : SCORES), body, figures };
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
    { role: "decoy", label: SCORES.decoy, scores: model.scores.decoys, rate: "decoysFlagged" },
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
      title: SCORES.everyLayer(model.name),
      compact: true,
      x: layerAxis(model.layers),
      yLabel: SCORES.axis,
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
  const body = html`<p>${TRANSFER.intro}</p>
    <div class="panels">${panels.map(({ figure, caption }) => figureBlock(figure, caption))}</div>`;
  const figures = panels.map((panel) => panel.figure);
  return { ...TRANSFER, body, figures };
}

function transferPanel(model: ModelResult, held: TransferColumn, name: string) {
  const { column, values } = held;
  const best = bestLayer(model);
  const baseline = strongestTextBaseline(model);
  const estimate = best.details.transfer[column];
  if (!estimate) return [];
  const figure = heldOutChart({
    name,
    title: TRANSFER.title(model.name, column),
    baselineName: baselineName(baseline),
    values: values.map(({ value }, v) => ({
      value,
      probe: estimate.byValue[v],
      baseline: baseline.details?.transfer[column]?.byValue[v],
    })),
  });
  return [{ figure, caption: TRANSFER.caption(held, estimate, best, VALUES_SHOWN) }];
}

export function matchedSection({ models, data }: StudyResult): Section | undefined {
  const slugs = fileSlugs(models.map((model) => model.name));
  const parts = models.flatMap((model, m) => {
    const best = bestLayer(model);
    const estimate = best.details.outputMatched;
    if (!model.matched || !estimate) return [];
    const baseline = strongestTextBaseline(model);
    return html`<h3>${model.name}</h3>
      <p>${matchedScores(model.matched.pairs.length, best, estimate, baseline)}</p>
      ${matchedPairs(model.matched, data, `matched-${slugs[m]}`)}`;
  });
  if (parts.length === 0) return undefined;
  return { ...MATCHED, body: html`<p>${MATCHED.intro}</p>${parts}` };
}

export function answersSection({ models }: StudyResult): Section | undefined {
  const columns = answerColumnsOf({ models });
  const parts = models.flatMap(({ name, behaviour }, model) => {
    if (!behaviour) return [];
    const wording = behaviour.answerPrompt.trim();
    const added = wording ? [[ANSWERS.answerPrompt, verbatim(wording)] as const] : [];
    return html`<h3>${name}</h3><p>${behaviour.sentence}</p>${facts([...added, ...answerFacts(behaviour)])}
      ${hasBothAnswers(models[model]) && html`<p>${ANSWERS.saved(columns[model].answer)}</p>`}`;
  });
  if (parts.length === 0) return undefined;
  return { ...ANSWERS, body: html`<p>${ANSWERS.intro}</p>${parts}` };
}
