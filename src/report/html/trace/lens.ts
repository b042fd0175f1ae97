import type { Contrast, TraceResult } from "../../../analyses/trace/result.js";
import { type Column, table } from "../elements.js";
import { html } from "../html.js";
import type { Section } from "../shell.js";
import { tokenList } from "./tokens.js";

/** The tokens that fit a cell. The tables in the folder have all of them. */
const SHOWN = 3;

export function lensSection({ data: { labels }, layers, lens }: TraceResult): Section {
  const listed = (tokens: string[]) => tokenList(tokens.slice(0, SHOWN));
  const layer: Column<{ layer: number }> = { heading: "Layer", cell: (row) => row.layer };
  const leanings = (["negative", "positive"] as const).map(
    (label): Column<Contrast> => ({
      heading: `Towards “${labels[label]}”`,
      cell: (row) => listed(row[label]),
    }),
  );
  const directions = layers.map((traced) => ({ layer: traced.layer, ...traced.direction }));
  const body = html`<p>The logit lens reads a vector as if the model ended there. Early layers and
    probe directions often give fragments that mean nothing, so treat these as hints.</p>
    <h3>The probe’s direction</h3>
    ${table<(typeof directions)[number]>(directions, [layer, ...leanings])}
    <h3>Each layer’s mean residual, and the difference between the two labels’ means</h3>
    ${table<(typeof lens)[number]>(lens, [
      layer,
      { heading: "Likeliest", cell: (row) => listed(row.likeliest.map(({ text }) => text)) },
      ...leanings,
    ])}`;
  return { name: "Logit lens", heading: "Which tokens does it point to?", body };
}
