import * as Plot from "@observablehq/plot";
import type { Projection } from "../../analyses/study/result.js";
import { AXES } from "../../wording/report/page.js";
import { ROLE_STYLES } from "../palette.js";
import { type Figure, keyMarks, NARROW } from "./figure.js";

export interface Scatter extends Pick<Figure, "name" | "title"> {
  projection: Projection;
  /** One for each point. */
  labels: (0 | 1)[];
  labelNames: { negative: string; positive: string };
}

const HEIGHT = 300;
const MARGIN = { marginTop: 28, marginRight: 1, marginBottom: 22, marginLeft: 22 };
const INSET = 10;

function spread(values: number[], from: number, to: number): number[] {
  const low = Math.min(...values);
  const extent = Math.max(...values) - low;
  const shares = values.map((value) => (extent > 0 ? (value - low) / extent : 0.5));
  return shares.map((share) => Math.round(from + share * (to - from)));
}

/** Where each dot goes, in pixels. The page's layer picker moves the dots to these. */
export function scatterPixels({ x, y }: Projection): [x: number, y: number][] {
  const across = spread(x, MARGIN.marginLeft + INSET, NARROW - MARGIN.marginRight - INSET);
  const up = spread(y, HEIGHT - MARGIN.marginBottom - INSET, MARGIN.marginTop + INSET);
  return across.map((pixel, i) => [pixel, up[i]]);
}

export function scatter({ projection, labels, labelNames, ...figure }: Scatter): Figure {
  const roles = labels.map((label) => ROLE_STYLES[label ? "positive" : "negative"]);
  return {
    ...figure,
    compact: true,
    draw: ({ colors }) => ({
      ...MARGIN,
      height: HEIGHT,
      x: { type: "identity", axis: null },
      y: { type: "identity", axis: null },
      color: { type: "identity" },
      symbol: { type: "identity" },
      marks: [
        Plot.frame({ stroke: colors.rule }),
        Plot.dot(scatterPixels(projection), {
          className: "movable",
          symbol: roles.map((role) => role.symbol),
          fill: roles.map((role) => colors[role.color]),
          fillOpacity: 0.75,
          r: labels.length > 200 ? 2.4 : 3.2,
        }),
        Plot.text([AXES.firstComponent], { frameAnchor: "bottom", dy: 18 }),
        Plot.text([AXES.secondComponent], {
          frameAnchor: "left",
          textAnchor: "middle",
          rotate: -90,
          dx: -13,
        }),
        keyMarks(
          (["negative", "positive"] as const).map((role) => {
            const { color, symbol } = ROLE_STYLES[role];
            return { label: labelNames[role], style: { fill: colors[color], symbol, r: 4 } };
          }),
        ),
      ],
    }),
  };
}
