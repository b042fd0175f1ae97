import { mean } from "../../stats/index.js";
import { counted, percent, withInterval } from "../../wording/format.js";
import type { Attribution, Head, TracedLayer } from "./result.js";

/** "7.11" is head 11 of block 7, both counted from 0. */
export function headName({ block, head }: Head): string {
  return `${block}.${head}`;
}

export function totalOf(parts: readonly number[]): number {
  return parts.reduce((sum, part) => sum + part, 0);
}

/** The parts of a gap, by kind. */
export function totalsOf({ embedding, heads, mlps, remainder }: Attribution) {
  return { embedding, heads: totalOf(heads.flat()), mlps: totalOf(mlps), remainder };
}

export function hasSignal({ interval, attribution }: Omit<TracedLayer, "sentence">): boolean {
  return interval[0] > 0.5 && attribution.gap > 0;
}

export function describeLayer(traced: Omit<TracedLayer, "sentence">): string {
  const { layer, attribution, topHeads, ablation } = traced;
  const scores = `Layer ${layer}'s probe scores ${withInterval(traced)}`;
  if (!hasSignal(traced)) {
    return `${scores}, which is not clearly above chance, so its parts may be noise.`;
  }
  const share = (part: number) => percent(part / attribution.gap);
  const { heads, mlps, embedding } = totalsOf(attribution);
  const top = totalOf(topHeads.map((head) => head.contribution));
  const random = mean(ablation.random.map((draw) => draw.accuracy));
  return (
    `${scores}. Heads write ${share(heads)} of the difference between twins, MLPs ${share(mlps)} ` +
    `and the embedding ${share(embedding)}. Of the whole, ${share(top)} comes from the top ` +
    `${counted(ablation.heads, "head")}. Replacing the top heads by their mean leaves an accuracy ` +
    `of ${percent(ablation.top.accuracy)}, against ${percent(random)} for as many random heads.`
  );
}
