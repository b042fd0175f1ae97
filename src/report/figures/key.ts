import * as Plot from "@observablehq/plot";
import { printable, shorten } from "../printable.js";
import { labelWidth } from "./figure.js";

export interface KeyEntry {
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
