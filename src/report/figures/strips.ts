import * as Plot from "@observablehq/plot";
import { AXES, SERIES } from "../../wording/report/page.js";
import { ROLE_STYLES, type Role } from "../palette.js";
import { printable, shorten } from "../printable.js";
import { evenSample } from "../select.js";
import { CENTRED_LABEL, type Figure } from "./figure.js";

export interface Strip {
  role: Role;
  label: string;
  scores: number[];
  /** The share that was called positive. */
  flagged: number;
}

const DOTS = 120;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Each kind of prompt as a row of dots on one scale of scores. A long row is thinned evenly. */
export function scoreStrips(name: string, title: string, strips: Strip[]): Figure {
  return {
    name,
    title,
    compact: true,
    draw: ({ colors }) => ({
      height: 270,
      margin: 8,
      marginBottom: 40,
      x: {
        label: AXES.score,
        ...CENTRED_LABEL,
        ticks: 5,
        nice: true,
        inset: 6,
      },
      y: { domain: [strips.length, 0], axis: null },
      marks: strips.map(({ role, label, scores, flagged }, row) => {
        const { color, symbol } = ROLE_STYLES[role];
        const fill = colors[color];
        const text = SERIES.flagged(shorten(printable(label), 24), flagged);
        const sample = evenSample(
          scores.toSorted((a, b) => a - b),
          DOTS,
        );
        // Steps of the golden ratio spread the dots over the row, with no random numbers.
        const y = (_: number, i: number) => row + 0.38 + 0.46 * ((i * GOLDEN_RATIO) % 1);
        return [
          Plot.ruleX([0], { y1: row + 0.29, y2: row + 0.93, stroke: colors.ink }),
          Plot.dot(sample, { x: Plot.identity, y, symbol, fill, fillOpacity: 0.7, r: 2.8 }),
          Plot.text([text], { y: row + 0.14, frameAnchor: "left", fill, fontWeight: 600 }),
        ];
      }),
    }),
  };
}
