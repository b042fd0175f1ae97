export type Numbers = ArrayLike<number>;

export function mean(values: Numbers): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum / values.length;
}

/** Divides by `n - ddof`. The default is NumPy's. */
export function standardDeviation(values: Numbers, ddof = 0): number {
  const centre = mean(values);
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += (values[i] - centre) ** 2;
  return Math.sqrt(sum / (values.length - ddof));
}

/** Interpolates linearly, as NumPy does by default. */
export function quantile(values: Numbers, share: number): number {
  return quantileOfSorted(new Float64Array(values).sort(), share);
}

function quantileOfSorted(sorted: Float64Array, share: number): number {
  const position = share * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (position % 1) * (sorted[Math.ceil(position)] - below);
}

export type Interval = [low: number, high: number];

/** The range that holds the middle 95% of the values. */
export function centralInterval(values: Numbers): Interval {
  const sorted = new Float64Array(values).sort();
  return [quantileOfSorted(sorted, 0.025), quantileOfSorted(sorted, 0.975)];
}

/** The indices from 0 to `count - 1`. */
export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** The indices at which each key occurs, with keys in order of appearance. */
export function indicesByKey<Key>(keys: ArrayLike<Key>): Map<Key, number[]> {
  return Map.groupBy(range(keys.length), (index) => keys[index]);
}

export function* batches<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

export function pick(values: Numbers, indices: readonly number[]): number[] {
  return indices.map((index) => values[index]);
}

/** Four significant digits, which keeps long lists of scores small as JSON. */
export function rounded(value: number): number {
  return Number(value.toPrecision(4));
}

export function softmax(logits: Float32Array): Float32Array {
  const largest = logits.reduce((a, b) => Math.max(a, b));
  const weights = logits.map((logit) => Math.exp(logit - largest));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}
