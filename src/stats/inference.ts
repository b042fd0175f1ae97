import { addProduct } from "../native/matrix.js";
import { block, dot, rowOf, stack, transposed, zeros } from "./algebra.js";
import {
  centralInterval,
  type Interval,
  mean,
  type Numbers,
  quantile,
  range,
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

/** How the standard error of a mean over groups is taken. */
export interface ErrorModel {
  /**
   * The number of folds whose held-out scores the values come from. The variance is then widened,
   * because folds share training rows (Nadeau and Bengio, 2003).
   */
  folds?: number;
  /** The least standard error, times the number of groups. It keeps a tiny even lead from counting. */
  floor?: number;
}

function studentT(
  average: number,
  deviation: number,
  n: number,
  { folds, floor = 0 }: ErrorModel,
): number {
  const widening = folds === undefined ? 1 : 1 + folds / (folds - 1);
  return n < 2 ? 0 : average / Math.max(deviation * Math.sqrt(widening / n), floor / n + 1e-12);
}

/** The mean of the values, in standard errors. */
export function tStatistic(values: Numbers, error: ErrorModel = {}): number {
  return studentT(mean(values), standardDeviation(values, 1), values.length, error);
}

/** The one-sided p that the mean is above zero. */
export function pAboveZero(values: Numbers, error: ErrorModel = {}): number {
  return values.length < 2 ? 1 : studentTail(tStatistic(values, error), values.length - 1);
}

const Z_ONE_SIDED = 1.645;
const FLIPS = 999;
const GROUPS_AT_ONCE = 512;

/**
 * Tests whether each layer's mean is above zero, with one false alarm in twenty for all layers
 * together: a layer's t must clear a bar that the best layer's t clears that seldom when whole
 * groups flip sign. `values` is [layer][group].
 */
export function testAboveZero(
  values: readonly Float64Array[],
  error: ErrorModel,
  seed: number,
): { t: number; bar: number }[] {
  const n = values[0].length;
  const means = values.map(mean);
  const centred = stack(values.map((layer, index) => layer.map((value) => value - means[index])));
  const random = createRandom(seed);
  const sums = zeros(FLIPS, values.length);
  for (let first = 0; first < n; first += GROUPS_AT_ONCE) {
    const signs = zeros(FLIPS, Math.min(GROUPS_AT_ONCE, n - first));
    random.fillSigns(signs.data);
    addProduct(sums, signs, transposed(block(centred, 0, first, values.length, signs.columns)));
  }
  const squares = values.map((_, layer) => dot(rowOf(centred, layer), rowOf(centred, layer)));
  const bestOfFlips = range(FLIPS).map((flip) =>
    Math.max(
      ...rowOf(sums, flip).map((sum, layer) => {
        const deviation = Math.sqrt(Math.max(0, squares[layer] - sum ** 2 / n) / (n - 1));
        return studentT(sum / n, deviation, n, { floor: error.floor });
      }),
    ),
  );
  const bar = Math.max(Z_ONE_SIDED, quantile(bestOfFlips, 1 - ALPHA));
  return values.map((layer) => ({ t: tStatistic(layer, error), bar }));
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

/** The sum of `above` over the sum of `below`, with an interval from resampling whole clusters. */
export function ratioOfSums(
  clusters: readonly number[][],
  above: (item: number) => number,
  below: (item: number) => number,
  seed: number,
): { ratio: number; interval: Interval } {
  const [tops, bottoms] = [above, below].map((value) =>
    clusters.map((items) => items.reduce((sum, item) => sum + value(item), 0)),
  );
  const ratioOf = (sample: Int32Array) =>
    sample.reduce((sum, i) => sum + tops[i], 0) / sample.reduce((sum, i) => sum + bottoms[i], 0);
  const interval = bootstrapInterval(clusters.length, ratioOf, seed);
  return { ratio: ratioOf(Int32Array.from(clusters.keys())), interval };
}
