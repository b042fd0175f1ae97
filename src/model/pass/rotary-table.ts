import type { Architecture } from "../../checkpoint/architecture.js";
import type { Rotary } from "../../checkpoint/rotary.js";

const { fround } = Math;

/** A sequence of more tokens than this is long: all its tokens are rotated by other angles. */
export function longestShort({ blocks }: Architecture): number {
  const [{ rotary }] = blocks;
  return rotary.scaling?.kind === "longrope" ? rotary.scaling.firstContext : Infinity;
}

/**
 * [position, width]: cosines, then sines. Angles are rounded to float32 at the same steps as
 * in transformers, since Pythia's huge attention scores magnify any difference.
 */
export function rotaryTable(rotary: Rotary, positions: number, isLong: boolean): Float32Array {
  const { width, base } = rotary;
  const half = width / 2;
  const amplitude = amplitudeOf(rotary);
  const table = new Float32Array(positions * width);
  for (let i = 0; i < half; i++) {
    const perRadian = fround(base ** fround(i / half));
    const stretch = fround(stretchOf(rotary, i, 2 * Math.PI * perRadian, isLong));
    const frequency = fround(1 / fround(stretch * perRadian));
    for (let position = 0; position < positions; position++) {
      const angle = fround(position * frequency);
      table[position * width + i] = amplitude * Math.cos(angle);
      table[position * width + half + i] = amplitude * Math.sin(angle);
    }
  }
  return table;
}

/** What multiplies the wavelength of one pair of features. */
function stretchOf({ scaling }: Rotary, pair: number, wavelength: number, isLong: boolean): number {
  switch (scaling?.kind) {
    case undefined:
      return 1;
    case "linear":
      return scaling.factor;
    case "listed":
      return scaling.factors[pair];
    case "longrope":
      return (isLong ? scaling.long : scaling.short)[pair];
    case "llama3": {
      // Short waves are kept, long ones are stretched in full, and those between are a blend.
      const { factor, low, high, firstContext } = scaling;
      const kept = Math.min(1, Math.max(0, (firstContext / wavelength - low) / (high - low)));
      return 1 / (kept + (1 - kept) / factor);
    }
  }
}

function amplitudeOf({ scaling }: Rotary): number {
  if (scaling?.kind !== "longrope") return 1;
  const { amplitude, factor, firstContext } = scaling;
  return amplitude ?? (factor > 1 ? Math.sqrt(1 + Math.log(factor) / Math.log(firstContext)) : 1);
}
