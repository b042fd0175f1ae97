import { expect, it } from "vitest";
import { likenessP, mean } from "../../src/stats/index.js";
import { expected, times } from "./synthetic.js";

it.each(expected.likeness)("gives the reference's p at width $width, pull $pull", ({ sets, p }) => {
  const vectors = sets.map((set) => set.map((vector) => Float64Array.from(vector)));
  // Both sides then rest on 20,000 permutations, so they differ by about 0.005.
  expect(Math.abs(mean(times(40, (seed) => likenessP(vectors, seed))) - p)).toBeLessThan(0.02);
});

it("finds no likeness when every vector is the same", () => {
  const set = times(6, () => Float64Array.of(1, 2, 3));
  expect(likenessP([set, set, set], 0)).toBe(1);
});
