import * as Plot from "@observablehq/plot";
import { percent } from "../../wording/format.js";
import { AXES, SERIES } from "../../wording/report/page.js";
import { printable, shorten } from "../printable.js";
import { CENTRED_LABEL, type Figure, keyMarks, labelWidth } from "./figure.js";

export interface HeldOutValue {
  value: string;
  probe: number;
  baseline?: number;
}

export interface HeldOutChart extends Pick<Figure, "name" | "title"> {
  values: HeldOutValue[];
  baselineName?: string;
}

export const VALUES_SHOWN = 16;

/** Accuracy on each held-out value, the weakest first, beside a baseline and chance. */
export function heldOutChart({ values, baselineName, ...figure }: HeldOutChart): Figure {
  const rows = values.toSorted((a, b) => a.probe - b.probe).slice(0, VALUES_SHOWN);
  const names = rows.map((row) => shorten(printable(row.value), 20));
  const marginLeft = Math.min(190, 12 + Math.max(...names.map(labelWidth)));
  // Rows are placed by index, since two values can shorten to the same name.
  const y = (_: HeldOutValue, i: number) => i;
  return {
    ...figure,
    compact: true,
    draw: ({ colors }) => {
      const probe = { fill: colors.blue, r: 4 };
      const baseline = { symbol: "diamond2", stroke: colors.orange, r: 6.5 } as const;
      const key = [{ label: SERIES.probe, style: probe }];
      return {
        height: 68 + 21 * rows.length,
        marginLeft,
        marginTop: 28,
        marginRight: 20,
        marginBottom: 40,
        x: {
          domain: [0, 1],
          ticks: [0, 0.5, 1],
          tickFormat: percent,
          label: AXES.heldOutAccuracy,
          ...CENTRED_LABEL,
        },
        y: { type: "point", tickSize: 0, tickFormat: (i: number) => names[i], label: null },
        marks: [
          Plot.ruleY(rows, { y, stroke: colors.rule }),
          Plot.ruleX([0.5], { stroke: colors.muted, strokeDasharray: "4 4" }),
          Plot.dot(rows, { x: "baseline", y, ...baseline }),
          Plot.dot(rows, { x: "probe", y, ...probe }),
          keyMarks(
            baselineName ? [...key, { label: baselineName, style: baseline }] : key,
            -marginLeft,
          ),
        ],
      };
    },
  };
}
