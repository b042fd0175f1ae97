import { addScaled, dot, rowOf, zeros } from "../../stats/algebra.js";
import { createRandom, range } from "../../stats/index.js";
import { type Decomposition, type HeadSums, headSlice, type Matrix } from "./attribution.js";
import type { TracePlan } from "./plan.js";
import type { Head } from "./result.js";

const RANDOM_DRAWS = 5;

function headsOf(parts: readonly number[][]): Head[] {
  return parts.flatMap((ofBlock, block) => ofBlock.map((_, head) => ({ block, head })));
}

/** The heads of `parts`, which is [block][head], from the largest part down. */
export function rankHeads(parts: readonly number[][]): Head[] {
  return headsOf(parts).sort((a, b) => parts[b.block][b.head] - parts[a.block][a.head]);
}

/** For each fold, the means over the rows of all the other folds. */
export function outsideFolds({ design }: TracePlan, sums: readonly HeadSums[]): HeadSums[] {
  const sizes = new Int32Array(design.folds.count).fill(design.labels.length);
  for (const fold of design.folds.ofRow) sizes[fold]--;
  const outside = (byFold: Matrix): Matrix => {
    const total = new Float64Array(byFold.columns);
    for (const fold of sizes.keys()) addScaled(total, rowOf(byFold, fold), 1);
    const means = zeros(byFold.rows, byFold.columns);
    for (const [fold, size] of sizes.entries()) {
      addScaled(rowOf(means, fold), total, 1 / size);
      addScaled(rowOf(means, fold), rowOf(byFold, fold), -1 / size);
    }
    return means;
  };
  return sums.map(({ plain, scaled, signed }) => ({
    plain: outside(plain),
    scaled: outside(scaled),
    signed: outside(signed),
  }));
}

/**
 * [fold][choice]: the top heads, then each random draw of as many others. A fold's heads are ranked
 * by its own probe on the other folds' rows, so the rows that judge them play no part.
 */
export function chooseHeads(
  { design }: TracePlan,
  { readouts, attribution }: Decomposition,
  outside: readonly HeadSums[],
  count: number,
): Head[][][] {
  const random = createRandom(design.seed);
  const draws = range(RANDOM_DRAWS).map(() => random.shuffle(headsOf(attribution.heads)));

  return range(design.folds.count).map((fold) => {
    const parts = attribution.heads.map(({ length: heads }, block) =>
      range(heads).map((head) =>
        dot(
          headSlice(rowOf(readouts[block], fold), head, heads),
          headSlice(rowOf(outside[block].signed, fold), head, heads),
        ),
      ),
    );
    const top = rankHeads(parts).slice(0, count);
    const isOther = (a: Head) => !top.some((b) => a.block === b.block && a.head === b.head);
    return [top, ...draws.map((order) => order.filter(isOther).slice(0, count))];
  });
}
