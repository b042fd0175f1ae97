import type {
  Ablated,
  Contrast,
  LayerLens,
  TopHead,
  TracedLayer,
  TraceResult,
} from "../../analyses/trace/result.js";
import { headName } from "../../analyses/trace/summary.js";
import { percent } from "../../wording/format.js";
import { percentRange, signed } from "../../wording/report/names.js";
import * as words from "../../wording/report/trace.js";
import { headMap, patchingFigure } from "../figures/trace.js";
import { directionRows, flattened, meanRows } from "../files/tables.js";
import { printable } from "../printable.js";
import { largestSize, mainTokens, shortLabels } from "../select.js";
import {
  type Column,
  figureBlock,
  folded,
  heatMap,
  table,
  tokenList,
  typeset,
  verbatim,
  warningList,
} from "./elements.js";
import { type Html, html } from "./html.js";
import { methodsSection } from "./methods.js";
import type { Page, Section } from "./page.js";

const { ABLATION, ATTRIBUTION, LENS, OPENING, PATCHING, TOP_HEADS } = words;

export function tracePage(result: TraceResult, command?: string): Page {
  const { data, model, settings, probes } = result;
  const verdicts = words.studyVerdicts(result);
  return {
    headline: words.headline(result, shortLabels(data.labels)),
    kind: OPENING.kind(model.name),
    data,
    names: [model.name, model.system, settings.suffix, ...result.behaviour.answers],
    opening: html`${verdicts.map(({ heading, text }) => html`<p><b>${heading}.</b> ${typeset(text)}</p>`)}
      <p class="lead">${OPENING.intro(data.labels)}</p>
      <p>${verdicts.length === 0 && html`${OPENING.scope} <code>residprobe study</code>.`}
      ${settings.isBestLayer && OPENING.picked(probes.length)}</p>
      ${warningList(result.warnings)}`,
    sections: [
      ...result.layers.map((traced) => layerSection(result, traced)),
      patchingSection(result),
      lensSection(result),
      methodsSection({
        ...result,
        command,
        methods: words.methods(result),
        models: [{ name: model.name, info: model }],
        settings: words.settingFacts(result),
      }),
    ],
  };
}

function layerSection({ data }: TraceResult, traced: TracedLayer): Section {
  const { layer, attribution, topHeads } = traced;
  const figure = headMap(traced);
  const examples = html`<p class="note">${TOP_HEADS.examplesNote(data.labels)}</p>
    ${topHeads.map(examplePair)}`;
  const body = html`<p>${typeset(traced.sentence)}</p>
    ${figureBlock(figure, ATTRIBUTION.caption(attribution))}
    <h3>${TOP_HEADS.heading}</h3>
    <p class="note">${TOP_HEADS.note}</p>
    ${headTable(traced)}
    ${folded(TOP_HEADS.examples, examples)}
    <h3>${ABLATION.heading}</h3>
    ${ablationTable(traced)}
    <p class="note">${ABLATION.note}</p>`;
  const [name, heading] = [ATTRIBUTION.name(layer), ATTRIBUTION.heading(layer)];
  return { name, heading, body, figures: [figure] };
}

function headTable({ layer, topHeads }: TracedLayer): Html {
  const rows = topHeads.map((top) => {
    const { block, head, contribution, interval } = top;
    const { texts, part } = mainTokens(top);
    const cells = flattened({ block, head, contribution, interval });
    return { ...cells, mainTokens: JSON.stringify(texts), mainTokensPart: part };
  });
  return table<TopHead>(
    topHeads,
    [
      { heading: TOP_HEADS.head, cell: headName },
      { heading: TOP_HEADS.part, cell: (head) => signed(head.contribution), numeric: true },
      {
        heading: TOP_HEADS.interval,
        cell: (head) => TOP_HEADS.range(head.interval),
        numeric: true,
      },
      { heading: TOP_HEADS.mainTokens, cell: (head) => tokenList(mainTokens(head).texts) },
      {
        heading: TOP_HEADS.theirPart,
        cell: (head) => signed(mainTokens(head).part),
        numeric: true,
      },
    ],
    { name: `heads-layer-${layer}`, rows },
  );
}

function examplePair(head: TopHead): Html {
  const twins = head.example.twins.map((tokens) =>
    tokens.map(({ text, contribution }) => ({ text: printable(text), value: contribution })),
  );
  const limit = largestSize(twins.flat().map(({ value }) => value));
  return html`<p class="note"><b>${TOP_HEADS.head} ${headName(head)}</b> ${TOP_HEADS.on} ${verbatim(head.example.pair)}</p>
    ${twins.map((tokens) => heatMap(tokens, limit))}`;
}

function ablationTable({ layer, accuracy, interval, attribution, ablation }: TracedLayer): Html {
  const rows: (Ablated & { name: string })[] = [
    { name: ABLATION.nothing, accuracy, interval, gap: attribution.gap },
    { name: ABLATION.top(ablation.heads), ...ablation.top },
    ...ablation.random.map((draw, i) => ({ name: ABLATION.random(i + 1), ...draw })),
  ];
  return table(
    rows,
    [
      { heading: ABLATION.replaced, cell: (row) => row.name },
      { heading: ABLATION.accuracy, cell: (row) => percent(row.accuracy), numeric: true },
      {
        heading: TOP_HEADS.interval,
        cell: (row) => typeset(percentRange(row.interval)),
        numeric: true,
      },
      { heading: ABLATION.gap, cell: (row) => row.gap.toFixed(2), numeric: true },
    ],
    { name: `ablation-layer-${layer}`, rows: rows.map(flattened) },
  );
}

function patchingSection({ behaviour, patching }: TraceResult): Section {
  const figures = patching.layers.length > 0 ? [patchingFigure(patching)] : [];
  const body = html`<p>${PATCHING.answerPrompt} <code>${verbatim(behaviour.answerPrompt.trim())}</code><br>
    ${behaviour.sentence} ${patching.sentence}</p>
    ${figures.map((figure) => figureBlock(figure, PATCHING.caption(patching.pairs)))}`;
  return { ...PATCHING, body, figures };
}

/** How many tokens fit a cell. The saved table has all of them. */
const LENS_TOKENS = 3;

function lensSection({ data: { labels }, layers, lens }: TraceResult): Section {
  const firstTokens = (tokens: string[]) => tokenList(tokens.slice(0, LENS_TOKENS));
  const layer: Column<{ layer: number }> = { heading: LENS.layer, cell: (row) => row.layer };
  const leanings = (["negative", "positive"] as const).map(
    (label): Column<Contrast> => ({
      heading: LENS.towards(labels[label]),
      cell: (row) => firstTokens(row[label]),
    }),
  );
  const directionTable = (of: "meanDifference" | "direction", name: string) => {
    const rows = layers.flatMap(({ layer, [of]: found }) => (found ? { layer, ...found } : []));
    const saved = { name, rows: directionRows(layers, of) };
    return (
      rows.length > 0 &&
      html`<h3>${LENS[of]}</h3>${table<(typeof rows)[number]>(rows, [layer, ...leanings], saved)}`
    );
  };
  const likeliest: Column<LayerLens> = {
    heading: LENS.likeliest,
    cell: (row) => firstTokens(row.likeliest.map(({ text }) => text)),
  };
  const ofMeans = { name: "lens-means", rows: meanRows(lens) };
  const body = html`<p>${LENS.intro}</p>
    ${directionTable("meanDifference", "lens-mean-difference")}
    ${directionTable("direction", "lens-probe")}
    <h3>${LENS.means}</h3>
    ${table<LayerLens>(lens, [layer, likeliest, ...leanings], ofMeans)}`;
  return { ...LENS, body };
}
