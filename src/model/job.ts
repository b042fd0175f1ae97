import { InputError } from "../errors.js";
import type { Span } from "./positions.js";
import type { Sequence } from "./prefix-tree.js";
import { gatherRows, scatterRows, sumOf } from "./rows.js";
import type { Hook } from "./types.js";

/** One prompt's part in a pass. */
export interface Job extends Sequence {
  /** The prompt's place in the caller's list, and its name in errors. */
  index: number;
  id: string;
  /** The tokens whose residuals are read. */
  spans: Span[];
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
  const returned: unknown = hook.edit({ ...place, values });
  if (returned instanceof Promise) throw new InputError("A hook's `edit` must not be async.");
  scatterRows(values, rows, stream);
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
