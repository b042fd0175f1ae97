// The one loop over blocks. Extraction, generation and tracing differ only in their hooks.
import { isTypedArray } from "node:util/types";
import { BLOCK_MATRICES, type BlockMatrix } from "../../checkpoint/architecture.js";
import { InputError, invalid } from "../../errors.js";
import type { TapsAndEdits } from "../../native/addon.js";
import type { BlockTiming, Hook } from "../options.js";
import { gatherRows, scatterRows } from "../rows.js";
import type { Batch, Rows, Workspace } from "./workspace.js";

/** If under 60% of the rows are read, the last block runs on those rows only. */
const PARTIAL_SHARE = 0.6;

/** Reads or edits a group's rows around each block. */
export interface BlockHook {
  /** Arrays for the block to fill, and edits for it to apply. Each is [row, ...]. */
  before?(layer: number): TapsAndEdits | undefined;
  /** The stream now holds the block's output, and may be edited. */
  after?(layer: number, timing: BlockTiming): void | Promise<void>;
}

/** Rows that go through each block together. Their ancestors are in this or an earlier group. */
export interface Group extends Rows {
  /** They run in this order. */
  hooks: BlockHook[];
  /** The rows whose output from the last block is read, in rising order. Default: all. */
  finalRows?: Int32Array;
}

/** Takes each group through blocks 0 to `lastLayer`. A block is loaded once for all groups. */
export async function forward(workspace: Workspace, groups: Group[], lastLayer: number) {
  const { lease, parents, kvCaches, rotations } = workspace;
  const { engine, signal, weights } = lease;
  for (let layer = 0; layer <= lastLayer; layer++) {
    signal.throwIfAborted();
    const block = await weights.block(layer, layer < lastLayer ? layer + 1 : undefined);
    const attention = { parents, kvCache: kvCaches[layer], rotations: rotations[layer] };
    const step = (rows: Rows & TapsAndEdits, kvOnly = false): Promise<void> => {
      signal.throwIfAborted();
      return engine.forward(block, { ...rows, ...attention, kvOnly });
    };
    const weightsIn = (name: BlockMatrix): number => block[name].inputs * block[name].outputs;
    const blockWeights = BLOCK_MATRICES.reduce((sum, name) => sum + weightsIn(name), 0);

    for (const { slots, stream, hooks, finalRows = slots } of groups) {
      const arrays: Record<string, Float32Array> & Pick<Rows, "stream"> = { stream };
      for (const hook of hooks) Object.assign(arrays, hook.before?.(layer));
      const tokens = slots.length;
      const started = performance.now();
      let operations = 2 * tokens * blockWeights;
      if (layer < lastLayer || finalRows.length >= PARTIAL_SHARE * tokens) {
        await step({ ...arrays, slots });
      } else {
        // Every row stores its keys and values. Then copies of the final rows take the whole block.
        await step({ slots, stream }, true);
        const copies = { ...arrays };
        const originals = Object.entries(arrays);
        for (const [key, all] of originals) {
          copies[key] = gatherRows(all, finalRows, all.length / tokens);
        }
        await step({ ...copies, slots: finalRows.map((row) => slots[row]) });
        for (const [key, all] of originals) scatterRows(copies[key], finalRows, all);
        operations = 2 * (tokens * weightsIn("qkv") + finalRows.length * blockWeights);
      }
      const timing = { layer, tokens, operations, milliseconds: performance.now() - started };
      for (const hook of hooks) await hook.after?.(layer, timing);
    }
  }
}

/** A prompt's index, the index of a token, and the stream's rows for the tokens from there on. */
export type EditTarget = [prompt: number, token: number, rows: ArrayLike<number>];

/** Each prompt's own tokens, which no other prompt shares. */
export function editTargets({ jobs, paths }: Batch): EditTarget[] {
  return jobs.map(({ index, ownFrom }, at) => [index, ownFrom, paths[at].subarray(ownFrom)]);
}

/** Runs a user's hook. It gets a copy, because the addon's threads use the stream's memory. */
export function userHook(hook: Hook | undefined, { slots, stream }: Rows, targets: EditTarget[]) {
  const after = (layer: number): void => {
    if (!hook?.layers.includes(layer)) return;
    for (const [prompt, token, rows] of targets) {
      const values = gatherRows(stream, rows, stream.length / slots.length);
      scatterRows(editedValues(values, hook.edit({ layer, prompt, token, values })), rows, stream);
    }
  };
  return { after };
}

/** If `edit` returns a new array, that replaces `values`. Anything else it returns is ignored. */
function editedValues(values: Float32Array, returned: unknown): Float32Array {
  if (returned instanceof Promise) throw new InputError("A hook's `edit` must not be async.");
  const isNewArray =
    Array.isArray(returned) || (isTypedArray(returned) && returned.buffer !== values.buffer);
  if (!isNewArray) return values;
  if (returned.length === values.length) return Float32Array.from(returned as ArrayLike<number>);
  throw invalid("the array that a hook returns", `${values.length} values`, returned.length);
}
