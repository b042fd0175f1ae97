import { isTypedArray } from "node:util/types";
import { InputError, invalid } from "../../errors.js";
import { gatherRows, scatterRows, sumOf } from "../rows.js";
import type { Span } from "../text/positions.js";
import type { Hook } from "../types.js";
import type { Sequence } from "./prefix-tree.js";

/** One prompt's part in a pass. */
export interface Job extends Sequence {
  /** The prompt's place in the caller's list, and its name in errors. */
  index: number;
  id: string;
  /** The tokens whose residuals are read. */
  spans: Span[];
  suffix: string;
  /** Whether the log-probability of each of its tokens is wanted. */
  scoresTokens?: boolean;
}

/** The first token that a hook may edit, which no other prompt may then share. */
export function editedFrom(hook: Hook | undefined, tokens: readonly number[]): number {
  if (!hook) return tokens.length;
  return hook.tokens === "all" ? 0 : tokens.length - 1;
}

/** The hook gets a copy, because the stream's memory is lent to other threads. */
export function applyHook(
  hook: Hook,
  place: { layer: number; prompt: number; token: number },
  stream: Float32Array,
  rows: ArrayLike<number>,
  width: number,
): void {
  const values = gatherRows(stream, rows, width);
  scatterRows(editedValues(values, hook.edit({ ...place, values })), rows, stream);
}

/** A new array takes the place of `values`. Whatever else an `edit` returns is a side effect's. */
function editedValues(values: Float32Array, returned: unknown): Float32Array {
  if (returned instanceof Promise) throw new InputError("A hook's `edit` must not be async.");
  const isNewArray =
    Array.isArray(returned) || (isTypedArray(returned) && returned.buffer !== values.buffer);
  if (!isNewArray) return values;
  if (returned.length === values.length) return Float32Array.from(returned as ArrayLike<number>);
  throw invalid("the array that a hook returns", `${values.length} values`, returned.length);
}

export function notFinite(job: Job, layer: number): InputError {
  return new InputError(
    `The residual of prompt ${job.id} at layer ${layer} is not finite. ` +
      "The weights hold a NaN or an infinity, or an edit to the stream was too large.",
  );
}

export function checkFinite(values: Float32Array, job: Job, layer: number): void {
  if (!Number.isFinite(sumOf(values))) throw notFinite(job, layer);
}
