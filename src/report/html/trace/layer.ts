import type { Ablated, TopHead, TracedLayer, TraceResult } from "../../../analyses/trace/result.js";
import { headName, totalsOf } from "../../../analyses/trace/summary.js";
import { counted, percent } from "../../../wording/format.js";
import { printable } from "../../printable.js";
import { largestSize, percentRange, signed } from "../../wording.js";
import { figureBlock, folded, heatMap, table, verbatim } from "../elements.js";
import { type Html, html } from "../html.js";
import { typeset } from "../opening.js";
import type { Section } from "../shell.js";
import { headMap } from "./head-map.js";
import { tokenList } from "./tokens.js";
import { mainTokens } from "./wording.js";

export function layerSection({ data: { labels } }: TraceResult, traced: TracedLayer): Section {
  const { layer, attribution, topHeads } = traced;
  const figure = headMap(traced);
  const { embedding, heads, mlps, remainder } = totalsOf(attribution);
  const caption =
    `Orange parts widen the gap and blue ones narrow it, so shares can pass 100%. The top heads are outlined. The gap of ` +
    `${attribution.gap.toFixed(2)} is heads ${signed(heads)}, MLPs ${signed(mlps)}, the embedding ` +
    `${signed(embedding)} and a rounding remainder of ${remainder.toExponential(0)}.`;
  const body = html`<p>${typeset(traced.sentence)}</p>
    ${figureBlock(figure, caption)}
    <h3>What the top heads read</h3>
    <p class="note">Heads are named block.head. When the main tokens hold little of a head’s part, it
      reads different words in each pair, and the examples say more.</p>
    ${table<TopHead>(topHeads, [
      { heading: "Head", cell: headName },
      { heading: "Part of the gap", cell: (head) => signed(head.contribution), numeric: true },
      {
        heading: "95% interval",
        cell: (head) => head.interval.map(signed).join(" to "),
        numeric: true,
      },
      { heading: "Main tokens", cell: (head) => tokenList(mainTokens(head).texts) },
      { heading: "Their part", cell: (head) => signed(mainTokens(head).part), numeric: true },
    ])}
    ${folded(
      "A typical pair for each head, token by token",
      html`<p class="note">Through orange tokens the head pushes the score towards “${labels.positive}”,
        and through blue ones towards “${labels.negative}”. The “${labels.negative}” twin is first.</p>
        ${topHeads.map(example)}`,
    )}
    <h3>Does the probe need those heads?</h3>
    ${ablationTable(traced)}`;
  const heading = `What writes layer ${layer}’s signal?`;
  return { name: `Layer ${layer}`, heading, body, figures: [figure] };
}

function example(head: TopHead): Html {
  const twins = head.example.twins.map((tokens) =>
    tokens.map(({ text, contribution }) => ({ text: printable(text), value: contribution })),
  );
  const limit = largestSize(twins.flat().map(({ value }) => value));
  return html`<p class="note"><b>Head ${headName(head)}</b> on ${verbatim(head.example.pair)}</p>
    ${twins.map((tokens) => heatMap(tokens, limit))}`;
}

function ablationTable({ accuracy, interval, attribution, ablation }: TracedLayer): Html {
  const rows: (Ablated & { name: string })[] = [
    { name: "Nothing", accuracy, interval, gap: attribution.gap },
    { name: `The top ${counted(ablation.heads, "head")}`, ...ablation.top },
    ...ablation.random.map((draw, i) => ({ name: `Random draw ${i + 1}`, ...draw })),
  ];
  return html`${table(rows, [
    { heading: "Replaced by their mean", cell: (row) => row.name },
    { heading: "Accuracy", cell: (row) => percent(row.accuracy), numeric: true },
    { heading: "95% interval", cell: (row) => typeset(percentRange(row.interval)), numeric: true },
    { heading: "Gap left", cell: (row) => row.gap.toFixed(2), numeric: true },
  ])}
  <p class="note">Each pair is judged with heads, means and a probe that were chosen without it, so
    its top heads can differ from those above. The probe is not fitted again.</p>`;
}
