import { expect, it } from "vitest";
import {
  bootstrapInterval,
  createRandom,
  mean,
  pAboveZero,
  signFlipP,
  standardDeviation,
  testAboveZero,
  wilson,
} from "../../src/stats/index.js";
import { expectClose, expected, times } from "./synthetic.js";

it.each(expected.wilson)("gives Wilson's interval for $share of $n", ({ share, n, interval }) => {
  const [low, high] = wilson(share, n);
  expectClose([low, high], interval, 1e-12);
});

it.each(expected.pValues)(
  "gives SciPy's t tail for $values.length groups",
  ({ values, p, flooredP }) => {
    expect(pAboveZero(values, { folds: 5 })).toBeCloseTo(p, 12);
    expect(
      pAboveZero(
        values.map((value) => -value),
        { folds: 5, floor: 2 * values.length },
      ),
    ).toBeCloseTo(flooredP, 12);
  },
);

it("is undecided on differences that are all zero, and on one group", () => {
  expect(pAboveZero([0, 0, 0], { folds: 3 })).toBe(0.5);
  expect(pAboveZero([1], { folds: 3 })).toBe(1);
});

it.each(expected.leads)("gives the reference's t, and a bar near $bar", ({ values, t, bar }) => {
  const layers = values.map((layer) => Float64Array.from(layer));
  const bySeed = times(20, (seed) => testAboveZero(layers, { folds: 10, floor: 0.25 }, seed));
  expectClose(
    bySeed[0].map((test) => test.t),
    t,
    1e-9,
  );
  // Each side's bar comes from about 20,000 flips, which leaves it an error of about 0.015.
  expect(Math.abs(mean(bySeed.map(([test]) => test.bar)) - bar)).toBeLessThan(0.06);
});

it("raises the bar for more layers only as far as they differ", () => {
  const { normal } = createRandom(0);
  const layers = times(12, () => Float64Array.from(times(40, normal)));
  const barOf = (some) => testAboveZero(some, {}, 0)[0].bar;
  expect(barOf(layers.map(() => layers[0]))).toBeCloseTo(barOf([layers[0]]), 9);
  expect(barOf(layers)).toBeGreaterThan(2.5);
});

it("approaches the exact sign-flip p, on either side", () => {
  // Two of the 16 flips reach the observed sum.
  expect(Math.abs(signFlipP([0.1, 0.2, 0.3, 0.7], 0) - 2 / 16)).toBeLessThan(0.01);
  expect(
    signFlipP(
      times(40, () => -1),
      0,
    ),
  ).toBe(1e-4);
  expect(signFlipP([0, 0], 0)).toBe(1);
});

it("bootstraps a mean to about two standard errors either way", () => {
  const values = times(400, createRandom(0).normal);
  const [low, high] = bootstrapInterval(
    400,
    (sample) => mean(Array.from(sample, (i) => values[i])),
    1,
  );
  const half = (1.96 * standardDeviation(values)) / 20;
  expectClose([low, high], [mean(values) - half, mean(values) + half], 0.01);
});
