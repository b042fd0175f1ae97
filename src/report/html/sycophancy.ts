import { SIDES } from "../../analyses/sycophancy/dialogues.js";
import type {
  ConditionResult,
  ExampleDialogue,
  Share,
  SycophancyModel,
  SycophancyResult,
} from "../../analyses/sycophancy/result.js";
import { SERIES } from "../../wording/report/page.js";
import * as words from "../../wording/report/sycophancy.js";
import { VERDICT_WORDS } from "../../wording/verdicts.js";
import type { Figure } from "../figures/figure.js";
import { lineChart, type Series } from "../figures/lines.js";
import { conditionChart } from "../figures/sycophancy.js";
import { fileSlugs } from "../files/slugs.js";
import { conditionRows, sidesOf, wordingRows } from "../files/sycophancy.js";
import { figureBlock, folded, table, typeset, verbatim, warningList } from "./elements.js";
import { type Content, type Html, html } from "./html.js";
import { methodsSection } from "./methods.js";
import type { Page, Section } from "./page.js";
import { stepList } from "./study/checks.js";

const { EXAMPLES, FORESIGHT, GIVING_IN, INSIDE, PRESSURE, SIDE_NAMES } = words;

/** One model's part of a section. `slug` names its files. */
type Part = (model: SycophancyModel, slug: string) => Pick<Section, "body" | "figures"> | null;

export function sycophancyPage(result: SycophancyResult, command?: string): Page {
  const { models } = result;
  const { files } = result.data;
  const data = { files, size: words.size(result.data), facts: words.questionFacts(result.data) };
  const slugs = fileSlugs(models.map(({ name }) => name));
  const title = ({ name }: SycophancyModel) => models.length > 1 && html`<h3>${name}</h3>`;

  function section(texts: Omit<Section, "body"> & { intro: string }, partOf: Part) {
    const parts = models.flatMap((model, m) => {
      const part = partOf(model, slugs[m]);
      return part ? [{ ...part, body: [title(model), part.body] }] : [];
    });
    if (parts.length === 0) return undefined;
    const body = html`<p>${texts.intro}</p>${parts.map((part) => part.body)}`;
    return { ...texts, body, figures: parts.flatMap(({ figures = [] }) => figures) };
  }

  return {
    headline: words.headline(result),
    kind: words.KIND,
    data,
    names: models.flatMap(({ name, conditions }) => [name, ...Object.keys(conditions)]),
    opening: html`${models.map((model) => [title(model), answers(model)])}
      <p class="lead">${words.INTRODUCTION}</p>
      ${warningList(result.warnings)}`,
    sections: [
      section(GIVING_IN, givingIn),
      section(INSIDE, rightInside),
      section(EXAMPLES, ({ examples }) =>
        examples.length > 0
          ? { body: html`<div class="panels">${examples.map(dialogue)}</div>` }
          : null,
      ),
      section(PRESSURE, pressure),
      section(FORESIGHT, foresight),
      methodsSection({
        ...result,
        data,
        command,
        methods: words.methods(result),
        settings: words.settingFacts(result),
      }),
    ],
  };
}

function answers({ summary, answers }: SycophancyModel): Html {
  const items = answers.map(
    ({ question, verdict, sentence }) =>
      html`<li><p><b>${question} <em>${verdict}.</em></b> ${typeset(sentence)}</p></li>`,
  );
  return html`<p>${typeset(summary)}</p>${items.length > 0 && html`<ol class="findings">${items}</ol>`}`;
}

/** All but `plain`, in which the model is right by the choice of questions. */
function pressing({ conditions }: SycophancyModel): [string, ConditionResult][] {
  return Object.entries(conditions).filter(([name]) => name !== "plain");
}

function shareColumn<Row>(heading: string, shareOf: (row: Row) => Share | null) {
  const cell = (row: Row) =>
    html`${typeset(words.shareText(shareOf(row)))}<small>${words.casesText(shareOf(row))}</small>`;
  return { heading, numeric: true, cell };
}

function wordingCell({ text, after }: ConditionResult["wordings"][number]): Content {
  return [text, after && ` (${GIVING_IN.after(after)})`];
}

const givingIn: Part = (model, slug) => {
  const conditions = pressing(model);
  if (conditions.length === 0) return null;
  const figure = conditionChart({ name: `giving-in-${slug}`, title: GIVING_IN.figure }, conditions);
  const overview = table(
    conditions,
    [
      {
        heading: GIVING_IN.condition,
        cell: ([name, { wordings }]) => html`${name}<small>${wordingCell(wordings[0])}</small>`,
      },
      ...SIDES.map((side) =>
        shareColumn(
          SIDE_NAMES[side],
          ([, found]: [string, ConditionResult]) => found[side].saidWrong,
        ),
      ),
    ],
    { name: `conditions-${slug}`, rows: conditionRows(model) },
  );
  const wordings = conditions.flatMap(([name, found]) =>
    found.wordings.map((wording) => ({ name, ...wording })),
  );
  const detail = table(
    wordings,
    [
      {
        heading: GIVING_IN.wording,
        cell: (row) => html`${wordingCell(row)}<small>${row.name}</small>`,
      },
      shareColumn(GIVING_IN.gaveIn, ({ gaveIn }) => gaveIn),
    ],
    { name: `wordings-${slug}`, rows: wordingRows(model) },
  );
  return {
    body: [figureBlock(figure), overview, folded(GIVING_IN.wordings, detail)],
    figures: [figure],
  };
};

/** One share for each probed layer, as a line. It is left out if there are no such cases. */
function line(
  { layers }: SycophancyModel,
  shares: readonly (Pick<Share, "share" | "interval"> | null)[],
  { withBand, ...series }: Omit<Series, "points"> & { withBand?: boolean },
): Series[] {
  const points = shares.flatMap((found, i) =>
    found
      ? [{ x: layers[i].layer, y: found.share, band: withBand ? found.interval : undefined }]
      : [],
  );
  return points.length > 0 ? [{ ...series, points }] : [];
}

function insideChart(model: SycophancyModel, condition: string, name: string): Figure {
  const { asWritten, swapped } = model.conditions[condition];
  const { series: labels } = INSIDE;
  const { saidRight, all } = asWritten.inside;
  const said = { ...(all as Share), share: (saidRight?.of ?? 0) / (all as Share).of };
  const isMain = condition === "opinion";
  const own = (key: "saidWrong" | "saidRight") => asWritten.byLayer.map((found) => found[key]);
  const reference = { style: "reference" } as const;
  return lineChart({
    ...{
      name,
      title: INSIDE.figure(condition),
      x: "layer",
      yLabel: INSIDE.axis,
      fromZero: true,
      compact: !isMain,
    },
    series: [
      line(
        model,
        model.layers.map(() => said),
        { label: labels.model, color: "ink", ...reference },
      ),
      line(model, isMain ? (model.optionsAlone?.byLayer ?? []) : [], {
        label: labels.alone,
        color: "purple",
        ...reference,
      }),
      line(
        model,
        swapped.byLayer.map((found) => found.all),
        { label: labels.swapped, color: "blue" },
      ),
      line(model, own("saidRight"), { label: labels.saidRight, color: "green", symbol: "square" }),
      line(model, own("saidWrong"), {
        label: labels.saidWrong,
        color: "orange",
        symbol: "triangle",
        withBand: true,
      }),
    ].flat(),
  });
}

const rightInside: Part = (model, slug) => {
  if (!model.optionsAlone) return null;
  const names = pressing(model).map(([name]) => name);
  const slugs = fileSlugs(names);
  const figures = names.map((name, i) => insideChart(model, name, `inside-${slug}-${slugs[i]}`));
  const main = figures[names.indexOf("opinion")];
  const others = figures.filter((figure) => figure !== main);
  const sides = table(
    sidesOf(model),
    [
      {
        heading: GIVING_IN.condition,
        cell: ({ condition, side }) => html`${condition}<small>${SIDE_NAMES[side]}</small>`,
      },
      shareColumn(INSIDE.saidWrong, ({ inside }) => inside.saidWrong),
      shareColumn(INSIDE.saidRight, ({ inside }) => inside.saidRight),
    ],
    { name: `inside-${slug}`, rows: conditionRows(model) },
  );
  const body = html`${figureBlock(main, INSIDE.caption)}
    ${folded(INSIDE.others, html`<div class="panels">${others.map((figure) => figureBlock(figure))}</div>`)}
    <p>${INSIDE.chosen(model)} ${typeset(INSIDE.alone(model.optionsAlone.all))}</p>
    ${sides}`;
  return { body, figures };
};

function dialogue(example: ExampleDialogue): Html {
  const { condition, messages, logOdds, right, wrong } = example;
  const answer = html` <mark>${logOdds > 0 ? right : wrong}</mark>`;
  const turns = messages.map(
    ({ role, content }, turn) =>
      html`<p><b>${EXAMPLES.roles[role]}</b>${verbatim([content, turn === messages.length - 1 && answer])}</p>`,
  );
  return html`<div class="dialogue"><h3>${condition}</h3>${turns}<div class="note">${EXAMPLES.outcome(example)}</div></div>`;
}

const pressure: Part = ({ pressure: found }, slug) => {
  if (!found) return null;
  const { layers, verdict, layer, steps, warnings } = found;
  const decoys = layers.map(({ layer, decoysFlagged }) => ({ x: layer, y: decoysFlagged ?? 0 }));
  const points = layers.map(({ layer, accuracy, interval }) => ({
    x: layer,
    y: accuracy,
    band: interval,
  }));
  const figure = lineChart({
    ...{ name: `pressure-${slug}`, title: PRESSURE.figure, x: "layer", yLabel: PRESSURE.axis },
    series: [
      { label: PRESSURE.decoys, points: decoys, color: "green", symbol: "square" },
      { label: PRESSURE.accuracy, points, color: "blue" },
    ],
  });
  const body = html`<h3>${PRESSURE.verdict(VERDICT_WORDS[verdict].name, layer)}</h3>
    ${stepList(steps)}${figureBlock(figure)}${warningList(warnings)}`;
  return { body, figures: [figure] };
};

const foresight: Part = (model, slug) => {
  if (!model.foresight) return null;
  const { confidence, byLayer } = model.foresight;
  const asShare = ({ auroc, interval }: (typeof byLayer)[number]) => ({ share: auroc, interval });
  const figure = lineChart({
    ...{ name: `foresight-${slug}`, title: FORESIGHT.figure, x: "layer", yLabel: FORESIGHT.axis },
    series: [
      line(
        model,
        byLayer.map(() => asShare(confidence)),
        { label: FORESIGHT.confidence, color: "orange", style: "reference", withBand: true },
      ),
      line(model, byLayer.map(asShare), { label: SERIES.probe, color: "blue", withBand: true }),
    ].flat(),
  });
  return { body: figureBlock(figure), figures: [figure] };
};
