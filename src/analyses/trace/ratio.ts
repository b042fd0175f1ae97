import type { Interval } from "../../stats/index.js";
import { bootstrapInterval } from "../../stats/index.js";

/** The sum of `above` over the sum of `below`, with an interval from resampling whole clusters. */
export function ratioOfSums(
  clusters: readonly number[][],
  above: (pair: number) => number,
  below: (pair: number) => number,
  seed: number,
): { ratio: number; interval: Interval } {
  const [tops, bottoms] = [above, below].map((value) =>
    clusters.map((pairs) => pairs.reduce((sum, pair) => sum + value(pair), 0)),
  );
  const ratioOf = (sample: Int32Array) =>
    sample.reduce((sum, i) => sum + tops[i], 0) / sample.reduce((sum, i) => sum + bottoms[i], 0);
  const interval = bootstrapInterval(clusters.length, ratioOf, seed);
  return { ratio: ratioOf(Int32Array.from(clusters.keys())), interval };
}
