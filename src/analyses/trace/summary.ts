import type { Findings } from "../result.js";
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

export function hasSignal({ interval, attribution }: Findings<TracedLayer>): boolean {
  return interval[0] > 0.5 && attribution.gap > 0;
}
