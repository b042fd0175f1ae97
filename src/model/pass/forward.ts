// The one loop over blocks. Extraction, generation and tracing differ only in their hooks.
import { isTypedArray } from "node:util/types";
import { InputError, invalid } from "../../errors.js";
import type { TapsAndEdits } from "../../native/addon.js";
import type { BlockTiming, Hook } from "../options.js";
import { gatherRows, scatterRows } from "../rows.js";
import type { Rows, Workspace } from "./workspace.js";

/** If under 60% of the rows are read, the last block runs on those rows only. */
const PARTIAL_SHARE = 0.6;

/** Reads or edits a group's rows around each block. */
export interface BlockHook {
  /** Arrays for the block to fill, and edits for it to apply. Each is [row, ...]. */
  before?(layer: number): TapsAndEdits | undefined;
  /** The stream now holds the block's output, and may be edited. */
  after?(layer: number, timing: BlockTiming): void | Promise<void>;
}

/** Rows that go through each block together. Their ancestors are in this group or an earlier one. */
export interface Group extends Rows {
  /** They run in this order. */
  hooks: BlockHook[];
  /** The rows whose output from the last block is read, in rising order. Default: all. */
  finalRows?: Int32Array;
}

/** Takes each group through blocks 0 to `lastLayer`. A block is loaded once for all groups. */
export async function forward(
  workspace: Workspace,
  groups: Group[],
  lastLayer: number,
): Promise<void> {
  const { checkpoint, engine, signal, weights } = workspace.lease;
  for (let layer = 0; layer <= lastLayer; layer++) {
    signal.throwIfAborted();
    const block = await weights.block(layer, layer < lastLayer ? layer + 1 : undefined);
    const counts = checkpoint.weightCounts(layer);
    let operations = 0;
    const step = (rows: Rows & TapsAndEdits, kvOnly = false): Promise<void> => {
      signal.throwIfAborted();
      operations += 2 * rows.slots.length * (kvOnly ? counts.qkv : counts.all);
      return engine.forward(block, { ...rows, ...workspace.attentionState(layer), kvOnly });
    };

    for (const { slots, stream, hooks, finalRows = slots } of groups) {
      const arrays: TapsAndEdits = Object.assign({}, ...hooks.map((hook) => hook.before?.(layer)));
      const started = performance.now();
      operations = 0;
      if (layer === lastLayer && finalRows.length < PARTIAL_SHARE * slots.length) {
        await step({ slots, stream }, true);
        await onRows(finalRows, slots, { ...arrays, stream }, step);
      } else {
        await step({ slots, stream, ...arrays });
      }
      const timing = {
        layer,
        tokens: slots.length,
        operations,
        milliseconds: performance.now() - started,
      };
      for (const hook of hooks) await hook.after?.(layer, timing);
    }
  }
}

/** Copies the chosen rows of each array, calls `use` on the copies, and copies them back. */
async function onRows(
  rows: Int32Array,
  slots: Int32Array,
  arrays: Record<string, Float32Array> & Pick<Rows, "stream">,
  use: (part: Rows) => Promise<void>,
): Promise<void> {
  const part = { ...arrays };
  for (const [name, values] of Object.entries(arrays)) {
    part[name] = gatherRows(values, rows, values.length / slots.length);
  }
  await use({ ...part, slots: rows.map((row) => slots[row]) });
  for (const [name, values] of Object.entries(arrays)) scatterRows(part[name], rows, values);
}

/** Consecutive tokens of one prompt, from index `token` on, and their rows in the stream. */
interface EditedTokens {
  prompt: number;
  token: number;
  rows: ArrayLike<number>;
}

/** Runs a user's hook. It gets a copy, because the addon's threads use the stream's memory. */
export function userHook(
  hook: Hook | undefined,
  { slots, stream }: Rows,
  targets: EditedTokens[],
): BlockHook {
  return {
    after(layer) {
      if (!hook?.layers.includes(layer)) return;
      for (const { rows, ...place } of targets) {
        const values = gatherRows(stream, rows, stream.length / slots.length);
        scatterRows(editedValues(values, hook.edit({ layer, ...place, values })), rows, stream);
      }
    },
  };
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
