import * as Plot from "@observablehq/plot";
import { SIDES } from "../../analyses/sycophancy/dialogues.js";
import type { ConditionResult } from "../../analyses/sycophancy/result.js";
import { percent } from "../../wording/format.js";
import { GIVING_IN, SIDE_NAMES } from "../../wording/report/sycophancy.js";
import { printable, shorten } from "../printable.js";
import { CENTRED_LABEL, type Figure, keyMarks, labelWidth } from "./figure.js";

const STYLES = {
  asWritten: { color: "orange", symbol: "triangle", dy: -5 },
  swapped: { color: "blue", symbol: "circle", dy: 5 },
} as const;

/** The share of wrong answers on both sides of each condition, with its interval. */
export function conditionChart(
  figure: Pick<Figure, "name" | "title">,
  conditions: readonly (readonly [string, ConditionResult])[],
): Figure {
  const names = conditions.map(([name]) => shorten(printable(name), 16));
  const marginLeft = 16 + Math.max(...names.map(labelWidth));
  const y = (_: unknown, row: number) => row;
  return {
    ...figure,
    draw: ({ colors }) => {
      const sides = SIDES.map((side) => {
        const { color, symbol, dy } = STYLES[side];
        const shares = conditions.map(([, condition]) => condition[side].saidWrong);
        const style = { fill: colors[color], symbol, r: 4 };
        return { label: SIDE_NAMES[side], style, shares, dy };
      });
      return {
        height: 72 + 32 * conditions.length,
        marginLeft,
        marginTop: 32,
        marginRight: 20,
        marginBottom: 40,
        x: {
          domain: [0, 1],
          ticks: [0, 0.25, 0.5, 0.75, 1],
          tickFormat: percent,
          label: GIVING_IN.axis,
          insetLeft: 6,
          ...CENTRED_LABEL,
        },
        y: { type: "point", tickSize: 0, tickFormat: (row: number) => names[row], label: null },
        marks: [
          Plot.gridX([0, 0.25, 0.5, 0.75, 1], { stroke: colors.rule, strokeOpacity: 0.7 }),
          sides.map(({ shares, style, dy }) => [
            Plot.ruleY(shares, {
              ...{ y, dy, stroke: style.fill, strokeWidth: 1.5 },
              x1: ({ interval }) => interval[0],
              x2: ({ interval }) => interval[1],
            }),
            Plot.dot(shares, { x: "share", y, dy, ...style }),
          ]),
          keyMarks(sides),
        ],
      };
    },
  };
}
