import * as Plot from "@observablehq/plot";
import type { Interval } from "../../stats/index.js";
import { percent } from "../../wording/format.js";
import { AXES } from "../../wording/report/page.js";
import type { Palette } from "../palette.js";
import { printable, shorten } from "../printable.js";
import { type Canvas, CENTRED_LABEL, type Figure, FONT_SIZE, labelWidth } from "./figure.js";

export interface Point {
  x: number;
  /** A share, from 0 to 1. */
  y: number;
  band?: Interval;
}

export interface Series {
  label: string;
  points: Point[];
  color: keyof Palette;
  /** `measured` (the default) has dots, `reference` is dashed, and `band` has no line. */
  style?: "measured" | "reference" | "band";
  symbol?: Plot.SymbolName;
}

export interface LineChart extends Omit<Figure, "draw"> {
  x: "layer" | "entry" | "depth";
  yLabel: string;
  /** Start the y axis at 0. By default it starts at 40%, or lower if a point is. */
  fromZero?: boolean;
  /** Later ones are drawn on top. */
  series: Series[];
}

const MARGIN = { marginTop: 30, marginBottom: 40, marginLeft: 42 };
const LEADER = 16;

/** Shares across the layers. Each line is named at its end, so there is no legend to look up. */
export function lineChart(chart: LineChart): Figure {
  return { ...chart, draw: (canvas) => drawLines(chart, canvas) };
}

function drawLines(chart: LineChart, { narrow, colors }: Canvas): Plot.PlotOptions {
  const points = chart.series.flatMap((series) => series.points);
  const lowest = Math.min(
    chart.fromZero ? 0 : 0.4,
    ...points.map((point) => point.band?.[0] ?? point.y),
  );
  const bottom = Math.max(0, Math.floor(10 * lowest) / 10);
  const height = narrow ? 270 : 320;
  const plotHeight = height - MARGIN.marginTop - MARGIN.marginBottom;
  const spacing = ((FONT_SIZE + 2.5) / plotHeight) * (1 - bottom);
  const labels = placeLabels(chart.series, { spacing, bottom, length: narrow ? 19 : 30 });
  const marginRight = LEADER + Math.max(...labels.map(({ text }) => labelWidth(text)));

  const labelMarks = labels.flatMap(({ text, end, y, color }) => [
    Plot.text([text], {
      y,
      frameAnchor: "right",
      textAnchor: "start",
      dx: LEADER,
      fill: colors[color],
    }),
    leader(end, y, plotHeight / (1 - bottom), colors[color]),
  ]);
  return {
    ...MARGIN,
    height,
    marginRight,
    x: {
      ...xAxis(chart.x, points, narrow),
      ...CENTRED_LABEL,
    },
    y: {
      domain: [bottom, 1],
      ticks: 5,
      tickSize: 0,
      tickFormat: percent,
      label: chart.yLabel,
      labelArrow: false,
    },
    marks: [
      Plot.gridY({ ticks: 5, stroke: colors.rule, strokeOpacity: 0.7 }),
      chart.series.map((series) => bandMark(series, colors)),
      chart.series.map((series) => lineMarks(series, colors, narrow)),
      labelMarks,
    ],
  };
}

function xAxis(kind: LineChart["x"], points: Point[], narrow: boolean): Plot.ScaleOptions {
  if (kind === "depth") {
    return { domain: [0, 1], ticks: [0, 0.5, 1], tickFormat: percent, label: AXES.depth };
  }
  const layers = [...new Set(points.map((point) => point.x))];
  const [first, last] = [Math.min(...layers), Math.max(...layers)];
  const step = Math.ceil((last - first + 1) / (narrow ? 6 : 16));
  const ticks = layers.length <= 3 ? layers : stepsBetween(first, last, step);
  const padding = first === last ? 0.5 : 0;
  return {
    domain: [first - padding, last + padding],
    ticks,
    tickFormat: "d",
    label: AXES[kind],
    insetLeft: 6,
  };
}

function stepsBetween(first: number, last: number, step: number): number[] {
  return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, i) => first + i * step);
}

/** A single point cannot make a line or a band, so it becomes two, half a layer to each side. */
function widen(points: Point[]): Point[] {
  return points.length > 1
    ? points
    : [-0.5, 0.5].map((dx) => ({ ...points[0], x: points[0].x + dx }));
}

function bandMark({ points, color }: Series, colors: Palette): Plot.Markish {
  if (!points[0].band) return null;
  return Plot.areaY(widen(points), {
    x: "x",
    y1: (point) => point.band[0],
    y2: (point) => point.band[1],
    fill: colors[color],
    fillOpacity: 0.15,
  });
}

function lineMarks(series: Series, colors: Palette, narrow: boolean): Plot.Markish {
  const { points, style, symbol = "circle" } = series;
  const stroke = colors[series.color];
  if (style === "band") return null;
  if (style === "reference") {
    return Plot.line(widen(points), {
      x: "x",
      y: "y",
      stroke,
      strokeWidth: 1.1,
      strokeDasharray: "4 4",
    });
  }
  return [
    Plot.line(points, { x: "x", y: "y", stroke, strokeWidth: 2 }),
    Plot.dot(points, { x: "x", y: "y", fill: stroke, symbol, r: narrow ? 2.6 : 3.4 }),
  ];
}

/** A short stroke from the height of a line's end to its label. */
function leader(from: number, to: number, pixelsPerUnit: number, stroke: string): Plot.Markish {
  const rise = (to - from) * pixelsPerUnit;
  const run = LEADER - 8;
  const draw = (path: Record<"moveTo" | "lineTo", (x: number, y: number) => void>) => {
    path.moveTo(0, 0);
    path.lineTo(run, -rise);
  };
  const shape = { symbol: { draw }, stroke, strokeWidth: 0.8 };
  return Plot.dot([from], { y: from, frameAnchor: "right", dx: 5, ...shape });
}

/** Puts each label at the end of its line, then moves them apart within the frame. */
function placeLabels(
  series: Series[],
  { spacing, bottom, length }: { spacing: number; bottom: number; length: number },
) {
  const labels = series
    .map(({ label, points, color }) => {
      const end = points[points.length - 1].y;
      return { text: shorten(printable(label), length), color, end, y: end };
    })
    .sort((a, b) => b.end - a.end);
  let ceiling = 1;
  for (const label of labels) {
    label.y = Math.min(label.y, ceiling);
    ceiling = label.y - spacing;
  }
  let floor = bottom;
  for (const label of labels.toReversed()) {
    label.y = Math.max(label.y, floor);
    floor = label.y + spacing;
  }
  return labels;
}
