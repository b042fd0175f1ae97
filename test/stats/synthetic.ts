import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { pairs as pairsOf } from "../../bench/calibration/designs.js";
import { createRandom } from "../../src/stats/index.js";

/** Values from NumPy, SciPy and scikit-learn: see generate.py beside the file. */
export const expected = JSON.parse(
  readFileSync(new URL("../fixtures/stats/expected.json", import.meta.url), "utf8"),
);

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function dense(rows) {
  return { data: Float64Array.from(rows.flat()), rows: rows.length, columns: rows[0].length };
}

export function expectClose(actual, wanted, tolerance) {
  expect(actual.length).toBe(wanted.length);
  const errors = Array.from(actual, (value, i) => Math.abs(value - wanted[i]));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
}

export function cosine(a, b) {
  const dot = (x, y) => x.reduce((sum, value, i) => sum + value * y[i], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

export { pairsOf };

/** Twins share a random row, and then differ by `shift` (one constant vector) and by `noise`. */
export function twins({ pairs, width, shift, noise, seed = 1 }) {
  const { normal } = createRandom(seed);
  const difference = times(width, (j) => (j % 3 ? shift : -shift));
  const rows = times(pairs, () => times(width, normal)).flatMap((shared) =>
    [0, 1].map((label) => shared.map((x, j) => x + label * difference[j] + noise * normal())),
  );
  return { rows, difference, ...pairsOf(pairs) };
}
