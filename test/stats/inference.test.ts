import { expect, it } from "vitest";
import {
  bootstrapInterval,
  createRandom,
  mean,
  pAboveZero,
  signFlipP,
  standardDeviation,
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
    expect(pAboveZero(values, 5)).toBeCloseTo(p, 12);
    expect(
      pAboveZero(
        values.map((value) => -value),
        5,
        2,
      ),
    ).toBeCloseTo(flooredP, 12);
  },
);

it("is undecided on differences that are all zero, and on one group", () => {
  expect(pAboveZero([0, 0, 0], 3)).toBe(0.5);
  expect(pAboveZero([1], 3)).toBe(1);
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
