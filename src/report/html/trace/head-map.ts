import * as Plot from "@observablehq/plot";
import type { TracedLayer } from "../../../analyses/trace/result.js";
import { range } from "../../../stats/numbers.js";
import type { Canvas, Figure } from "../../figures/figure.js";

const MARGIN = { marginTop: 40, marginLeft: 44, marginRight: 2, marginBottom: 2 };
/** The narrowest cell that has room for its number. */
const LABELLED_CELL = 38;

/** Each head's and each MLP's part of a layer's gap, block by block. */
export function headMap(traced: TracedLayer): Figure {
  return {
    name: `heads-layer-${traced.layer}`,
    title: `Each head’s and MLP’s part of the gap at layer ${traced.layer}`,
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
      label: "Head",
      labelOffset: 36,
    },
    y: { ...axis, domain: range(heads.length), label: "Block" },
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
