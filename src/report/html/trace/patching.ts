import * as Plot from "@observablehq/plot";
import type { Patching, TraceResult } from "../../../analyses/trace/result.js";
import { counted, percent } from "../../../wording/format.js";
import type { Figure } from "../../figures/figure.js";
import { figureBlock, verbatim } from "../elements.js";
import { html } from "../html.js";
import type { Section } from "../shell.js";

export function patchingSection({ behaviour, patching }: TraceResult): Section {
  const figures = patching.layers.length > 0 ? [patchingFigure(patching)] : [];
  const caption =
    "After one block, the final token’s residual was replaced by its twin’s. The line is how far " +
    "the answer then moved towards the twin’s, with a 95% interval over " +
    `${counted(patching.pairs, "pair")}. The last layer gives 100% by construction. This shows ` +
    "where the difference has arrived, not that one direction carries it.";
  const body = html`<p>Each prompt was followed by <code>${verbatim(behaviour.answerPrompt.trim())}</code><br>
    ${behaviour.sentence} ${patching.sentence}</p>
    ${figures.map((figure) => figureBlock(figure, caption))}`;
  return { name: "Patching", heading: "Where does the answer change?", body, figures };
}

/** A share of the gap can fall below 0 or pass 1, so the axis follows the data. */
function patchingFigure({ layers }: Patching): Figure {
  return {
    name: "patching",
    title: "The share of the answer’s gap that the final token carries",
    draw: ({ colors, narrow }) => ({
      height: narrow ? 250 : 300,
      marginBottom: 40,
      marginLeft: 48,
      x: {
        label: "Layer",
        labelAnchor: "center",
        labelArrow: false,
        labelOffset: 36,
        ticks: Math.min(layers.length - 1, narrow ? 6 : 12),
        tickFormat: "d",
        inset: 6,
      },
      y: { label: null, ticks: 5, tickSize: 0, tickFormat: percent },
      marks: [
        Plot.gridY({ ticks: 5, stroke: colors.rule, strokeOpacity: 0.7 }),
        Plot.ruleY([0, 1], { stroke: colors.muted, strokeDasharray: "4 4" }),
        Plot.areaY(layers, {
          x: "layer",
          y1: ({ interval }) => interval[0],
          y2: ({ interval }) => interval[1],
          fill: colors.blue,
          fillOpacity: 0.15,
        }),
        Plot.line(layers, { x: "layer", y: "share", stroke: colors.blue, strokeWidth: 2 }),
        Plot.dot(layers, { x: "layer", y: "share", fill: colors.blue, r: 3 }),
      ],
    }),
  };
}
