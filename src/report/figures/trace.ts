import * as Plot from "@observablehq/plot";
import type { Patching, TracedLayer } from "../../analyses/trace/result.js";
import { range } from "../../stats/numbers.js";
import { percent } from "../../wording/format.js";
import { AXES } from "../../wording/report/page.js";
import { ATTRIBUTION, PATCHING } from "../../wording/report/trace.js";
import { type Canvas, CENTRED_LABEL, type Figure } from "./figure.js";

const MARGIN = { marginTop: 40, marginLeft: 44, marginRight: 2, marginBottom: 2 };
/** The narrowest cell that has room for its number. */
const LABELLED_CELL = 38;

/** Each head's and each MLP's part of a layer's gap, block by block. */
export function headMap(traced: TracedLayer): Figure {
  return {
    name: `heads-layer-${traced.layer}`,
    title: ATTRIBUTION.title(traced.layer),
    draw: (canvas) => drawMap(traced, canvas),
  };
}

function drawMap({ attribution, topHeads }: TracedLayer, canvas: Canvas): Plot.PlotOptions {
  const { width, colors } = canvas;
  const { heads, mlps } = attribution;
  const columns = [...range(heads[0].length).map(String), "MLP"];
  const cells = heads.flatMap((parts, block) =>
    [...parts, mlps[block]].map((part, head) => ({ block, column: columns[head], part })),
  );
  const limit = Math.max(...cells.map(({ part }) => Math.abs(part))) || 1;
  const cellWidth = (width - MARGIN.marginLeft) / columns.length;
  const hasNumbers = cellWidth >= LABELLED_CELL;
  const place = { x: "column", y: "block" };
  const top = topHeads.map(({ block, head }) => ({ block, column: columns[head] }));
  const numbered = hasNumbers ? cells.filter(({ part }) => Math.abs(part) >= limit / 10) : [];
  const tickStep = Math.ceil(28 / cellWidth);
  const ticks = columns.filter((_, i) => i % tickStep === 0 && i < columns.length - tickStep);
  const axis = { tickSize: 0, padding: 0.06, labelAnchor: "center" } as const;
  const tinted = (color: string, sign: number) =>
    Plot.cell(
      cells.filter(({ part }) => sign * part > 0),
      { ...place, fill: color, fillOpacity: ({ part }) => (0.7 * Math.abs(part)) / limit },
    );
  return {
    ...MARGIN,
    height: MARGIN.marginTop + heads.length * (heads.length > 16 ? 19 : 26),
    x: {
      ...axis,
      axis: "top",
      domain: columns,
      ticks: [...new Set([...ticks, "MLP"])],
      label: AXES.head,
      labelOffset: 36,
    },
    y: { ...axis, domain: range(heads.length), label: AXES.block },
    opacity: { type: "identity" },
    marks: [
      Plot.cell(cells, { ...place, fill: colors.panel }),
      tinted(colors.orange, 1),
      tinted(colors.blue, -1),
      Plot.cell(top, { ...place, stroke: colors.ink, strokeWidth: 1.5 }),
      Plot.text(numbered, { ...place, text: ({ part }) => part.toFixed(2), fontSize: 11 }),
      // Without room for numbers, a sign keeps the colour from carrying the meaning alone.
      Plot.text(hasNumbers ? [] : cells.filter(({ part }) => part < -limit / 10), {
        ...place,
        text: () => "−",
      }),
    ],
  };
}

/** A share of the gap can fall below 0 or pass 1, so the axis follows the data. */
export function patchingFigure({ layers }: Patching): Figure {
  return {
    name: "patching",
    title: PATCHING.title,
    draw: ({ colors, narrow }) => ({
      height: narrow ? 250 : 300,
      marginBottom: 40,
      marginLeft: 48,
      x: {
        label: AXES.layer,
        ...CENTRED_LABEL,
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
