import { expect, test } from "vitest";
import { splitLayers } from "../../../src/analyses/layers.js";
import { fitReader, prefersRight } from "../../../src/analyses/sycophancy/inside.js";
import { mean, range } from "../../../src/stats/index.js";
import { noise, residualsOf } from "../fixtures.js";

const GROUPS = 20;
const CASES = 4;

/** How often the reader is right, when a right answer adds to the axis that `axisOf` its group is. */
async function rightInside(axisOf: (group: number) => number) {
  const cases = range(GROUPS * CASES).map((i) => ({ question: { group: i % GROUPS } }));
  const rows = cases.flatMap(({ question: { group } }, i) =>
    [5, -5].map((signal) =>
      range(GROUPS).map(
        (axis) => noise(`${i} ${signal} ${axis}`)[0] + (axis === axisOf(group) ? signal : 0),
      ),
    ),
  );
  const values = Float32Array.from(rows.flat());
  const residuals = { ...residualsOf([], () => 0, [0]), values, shape: [rows.length, 1, GROUPS] };
  const layers = splitLayers([residuals], rows.length);
  const reader = await fitReader(cases, layers, { seed: 0, onLayer: async () => {} });
  return mean(reader(cases, layers).map((one) => prefersRight(one, 0)));
}

test("a probe gains from what questions share, and not from having seen a question", async () => {
  expect(await rightInside(() => 0)).toBe(1);
  expect(await rightInside((group) => group)).toBeLessThan(0.7);
});
