import * as Plot from "@observablehq/plot";
// The same library as "linkedom" in one file, which loads in a third of the time.
import { parseHTML } from "linkedom/worker";
import { Html, html } from "../html/html.js";
import { LIGHT, type Palette, SANS, THEMED } from "../palette.js";
import { printable, shorten } from "../printable.js";

export interface Canvas {
  width: number;
  /** Whether this is the drawing for a phone. */
  narrow: boolean;
  colors: Palette;
}

export interface Figure {
  /** The name of its file, without `.svg`. */
  name: string;
  title: string;
  /** Small enough for a phone as it is, so that one drawing serves every screen. */
  compact?: boolean;
  /** Pass a user's text through `printable` before it becomes a label. */
  draw(canvas: Canvas): Plot.PlotOptions;
}

const WIDE = 720;
export const NARROW = 343;
export const FONT_SIZE = 12.5;

/** Options for an axis whose label is centred on it. */
export const CENTRED_LABEL = { labelAnchor: "center", labelArrow: false, labelOffset: 36 } as const;

/** Roughly how many pixels a label takes: there are no fonts to measure it with. */
export function labelWidth(label: string): number {
  const fullWidth = label.match(/[\u1100-\uffff]/g)?.length ?? 0;
  return Math.ceil(FONT_SIZE * (0.56 * label.length + 0.44 * fullWidth));
}

/**
 * For a page. A shrunken figure is unreadable, so a phone gets a drawing of its own.
 * `frame` is the figure's file with nothing drawn in it, which the page's script fills to save it.
 */
export function inlineFigure(figure: Figure): { drawings: Html; frame: string } {
  const svg = render(figure, widthOf(figure), THEMED);
  const full = new Html(svg.outerHTML);
  const drawings = figure.compact
    ? html`<div class="compact">${full}</div>`
    : html`<div class="wide">${full}</div><div class="narrow">${new Html(render(figure, NARROW, THEMED).outerHTML)}</div>`;
  svg.replaceChildren();
  return { drawings, frame: asFile(svg, figure) };
}

/** An SVG file with its title and plain colours, for slides and editors. */
export function standaloneFigure(figure: Figure): string {
  return asFile(render(figure, widthOf(figure), LIGHT), figure);
}

function widthOf(figure: Figure): number {
  return figure.compact ? NARROW : WIDE;
}

const PADDING = 16;
const TITLE_HEIGHT = 24;

/** The title, cut to the width of the figure's file. */
export function fileTitle(figure: Figure): string {
  return shorten(printable(figure.title), Math.floor((widthOf(figure) + 2 * PADDING) / 8.5));
}

function asFile(svg: Drawing, figure: Figure): string {
  const width = Number(svg.getAttribute("width")) + 2 * PADDING;
  const height = Number(svg.getAttribute("height")) + 2 * PADDING + TITLE_HEIGHT;
  const [left, top] = [-PADDING, -PADDING - TITLE_HEIGHT];
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    width,
    height,
    viewBox: `${left} ${top} ${width} ${height}`,
    color: LIGHT.ink,
    "font-family": SANS,
  };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, String(value));
  const backdrop = html`<rect x="${left}" y="${top}" width="100%" height="100%" fill="${LIGHT.paper}"></rect>
    <text y="-10" text-anchor="start" font-size="14" font-weight="600">${fileTitle(figure)}</text>`;
  svg.insertAdjacentHTML("afterbegin", backdrop.markup);
  // XML has no name for the no-break space.
  return `${svg.outerHTML.replaceAll("&nbsp;", "&#160;")}\n`;
}

type Drawing = ReturnType<typeof Plot.plot>;

function render(figure: Figure, width: number, colors: Palette) {
  const { document } = parseHTML("<html></html>");
  const options = figure.draw({ width, narrow: width === NARROW, colors });
  const svg = Plot.plot({ width, ...options, document, figure: false });
  svg.querySelector("style")?.remove();
  svg.removeAttribute("class");
  svg.setAttribute("font-size", String(FONT_SIZE));
  svg.setAttribute("role", "img");
  // <desc> names the figure to screen readers. A <title> would also pop up under the pointer.
  const description = document.createElement("desc");
  description.textContent = printable(figure.title);
  svg.prepend(description);
  for (const element of svg.querySelectorAll("*")) roundCoordinates(element);
  return svg;
}

const COORDINATES = ["d", "transform", "x", "y", "x1", "x2", "y1", "y2", "cx", "cy"];

/** Plot writes 17 digits for each coordinate, which would double the page's size. */
function roundCoordinates(element: Drawing): void {
  for (const name of COORDINATES) {
    const value: string | null = element.getAttribute(name);
    if (value) element.setAttribute(name, value.replace(/(\.\d\d)\d+/g, "$1"));
  }
}

interface KeyEntry {
  label: string;
  style: Pick<Plot.DotOptions, "symbol" | "fill" | "stroke" | "r">;
}

/** A row of named symbols in the top margin, starting `left` pixels from the frame's edge. */
export function keyMarks(entries: KeyEntry[], left = 0): Plot.Markish {
  let dx = left + 6;
  return entries.map(({ label, style }) => {
    const text = shorten(printable(label), 20);
    const marks = [
      Plot.dot([0], { ...style, frameAnchor: "top-left", dx, dy: -14 }),
      Plot.text([text], { frameAnchor: "top-left", lineAnchor: "middle", dx: dx + 11, dy: -14 }),
    ];
    dx += labelWidth(text) + 28;
    return marks;
  });
}
