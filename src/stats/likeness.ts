import { stack } from "./algebra.js";
import { asDense } from "./features/dense-design.js";
import { prepareFeatures } from "./features/standardize.js";
import { range } from "./numbers.js";
import { createRandom } from "./random.js";

const PERMUTATIONS = 499;

/**
 * The p that vectors in the same set are no more alike, by their cosines after z-scoring, than
 * vectors that were put into such sets at random.
 */
export function likenessP(sets: readonly Float64Array[][], seed: number): number {
  const { design } = asDense(prepareFeatures(stack(sets.flat())));
  const { rows: n, data: cosines } = design.innerProducts(design);
  // Each product includes 1 from the intercept's column.
  const lengths = range(n).map((i) => Math.sqrt(Math.max(cosines[i * (n + 1)] - 1, 1e-9)));
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++)
      cosines[i * n + j] = (cosines[i * n + j] - 1) / (lengths[i] * lengths[j]);
  }

  function likeness(order: Int32Array): number {
    let sum = 0;
    let start = 0;
    for (const { length } of sets) {
      for (let i = start + 1; i < start + length; i++) {
        for (let j = start; j < i; j++) sum += cosines[order[i] * n + order[j]];
      }
      start += length;
    }
    return sum;
  }
  const order = Int32Array.from(range(n));
  const observed = likeness(order);
  const random = createRandom(seed);
  const asAlike = range(PERMUTATIONS).filter(
    () => likeness(random.shuffle(order)) >= observed - 1e-6,
  );
  return (asAlike.length + 1) / (PERMUTATIONS + 1);
}
