import type { Architecture } from "../../checkpoint/architecture.js";

/**
 * [position, rotaryWidth]: cosines, then sines. Angles are rounded to float32 at the same steps as
 * in transformers, since Pythia's huge attention scores magnify any difference.
 */
export function rotationTable(
  { rotaryWidth, rotaryBase }: Architecture,
  positions: number,
): Float32Array {
  const { fround } = Math;
  const half = rotaryWidth / 2;
  const table = new Float32Array(positions * rotaryWidth);
  for (let i = 0; i < half; i++) {
    const frequency = fround(1 / fround(rotaryBase ** fround(i / half)));
    for (let position = 0; position < positions; position++) {
      const angle = fround(position * frequency);
      table[position * rotaryWidth + i] = Math.cos(angle);
      table[position * rotaryWidth + half + i] = Math.sin(angle);
    }
  }
  return table;
}
