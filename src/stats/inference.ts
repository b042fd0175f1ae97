import {
  centralInterval,
  type Interval,
  mean,
  type Numbers,
  standardDeviation,
} from "./numbers.js";
import { createRandom } from "./random.js";

/** The false-alarm rate allowed for a whole model, over all its layers and positions. */
export const ALPHA = 0.05;

const Z_95 = 1.959963984540054;

/** Wilson's 95% interval for a share of `n` trials. */
export function wilson(share: number, n: number): Interval {
  const spread = Z_95 ** 2 / n;
  const centre = share + spread / 2;
  const half = Math.sqrt(spread * share * (1 - share) + spread ** 2 / 4);
  return [Math.max(0, (centre - half) / (1 + spread)), Math.min(1, (centre + half) / (1 + spread))];
}

/**
 * The one-sided p that the mean is above zero, with a standard error of at least `floor`. The
 * variance is widened because folds share training rows (Nadeau and Bengio, 2003).
 */
export function pAboveZero(perGroup: Numbers, foldCount: number, floor = 0): number {
  const n = perGroup.length;
  if (n < 2 || foldCount < 2) return 1;
  const widening = 1 + foldCount / (foldCount - 1);
  const error = standardDeviation(perGroup, 1) * Math.sqrt(widening / n);
  return studentTail(mean(perGroup) / Math.max(error, floor, 1e-12), n - 1);
}

/** P(T > t) for whole degrees of freedom, to about 1e-15: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
function studentTail(t: number, degrees: number): number {
  const angle = Math.atan(t / Math.sqrt(degrees));
  const cosine = Math.cos(angle);
  const isOdd = degrees % 2 === 1;
  let series = 0;
  let term = isOdd ? cosine : 1;
  for (let power = degrees % 2; power <= degrees - 2; power += 2) {
    series += term;
    term *= (cosine ** 2 * (power + 1)) / (power + 2);
  }
  const within = Math.sin(angle) * series;
  const central = isOdd ? ((angle + within) * 2) / Math.PI : within;
  return Math.min(1, Math.max(0, (1 - central) / 2));
}

/** The two-sided p that the differences are symmetric about zero, from random flips. */
export function signFlipP(differences: Numbers, seed: number): number {
  const count = differences.length > 2000 ? 999 : 9999;
  const random = createRandom(seed);
  const values = Float64Array.from(differences);
  // Sums that differ only by rounding must count as equal.
  const observed = Math.abs(mean(values)) - 1e-9 * mean(values.map(Math.abs));
  let asLarge = 1;
  for (let flip = 0; flip < count; flip++) {
    let sum = 0;
    for (let i = 0; i < values.length; i++) sum += (2 * random.below(2) - 1) * values[i];
    if (Math.abs(sum) / values.length >= observed) asLarge++;
  }
  return asLarge / (count + 1);
}

/** The 95% percentile interval of `statistic` over resamples of the indices 0 to `size - 1`. */
export function bootstrapInterval(
  size: number,
  statistic: (sample: Int32Array) => number,
  seed: number,
  count = 1999,
): Interval {
  const random = createRandom(seed);
  const sample = new Int32Array(size);
  const estimates = Float64Array.from({ length: count }, () => {
    for (let i = 0; i < size; i++) sample[i] = random.below(size);
    return statistic(sample);
  });
  return centralInterval(estimates.filter(Number.isFinite));
}
