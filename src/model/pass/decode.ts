import type { Hook } from "../options.js";
import { notFinite } from "./context.js";
import { type EditTarget, forward, userHook } from "./forward.js";
import { greedyTokens } from "./logits.js";
import type { Batch, Workspace } from "./workspace.js";

export interface DecodeOptions {
  newTokens?: number;
  /** A continuation ends before any of these. */
  stops?: readonly number[];
  hook?: Hook;
}

/**
 * Continues a batch greedily from the KV caches that its prefill filled. `lastRows` is the stream
 * after the last block, at each prompt's last token.
 */
export async function decode(
  workspace: Workspace,
  batch: Batch,
  lastRows: Float32Array,
  { newTokens = 0, stops = [], hook }: DecodeOptions,
  onStep: () => void,
): Promise<number[][]> {
  const { architecture, checkpoint } = workspace.lease;
  const { layers, width } = architecture;
  const branches = batch.jobs.map((job, index) => ({
    job,
    tokens: [] as number[],
    slot: batch.paths[index][job.tokens.length - 1],
  }));
  let growing = branches;
  let stream = lastRows;
  let freeSlot = batch.slots.length;

  for (let step = 0; step < newTokens; step++) {
    const chosen = await greedyTokens(workspace.lease, stream);
    growing = growing.filter((branch, row) => {
      if (chosen[row] < 0) throw notFinite(branch.job, layers - 1);
      if (stops.includes(chosen[row])) return false;
      branch.tokens.push(chosen[row]);
      return true;
    });
    onStep();
    if (step === newTokens - 1 || growing.length === 0) break;

    for (const branch of growing) {
      workspace.parents[freeSlot] = branch.slot;
      branch.slot = freeSlot++;
    }
    const slots = Int32Array.from(growing, ({ slot }) => slot);
    const positions = Int32Array.from(growing, ({ job }) => job.tokens.length + step);
    stream = lastRows.subarray(0, growing.length * width);
    const newest = Int32Array.from(growing, ({ tokens }) => tokens[step]);
    checkpoint.embed(newest, positions, stream);
    const targets = growing.map(({ job }, row): EditTarget => [job.index, positions[row], [row]]);
    const hooks = [userHook(hook, { slots, stream }, targets)];
    await forward(workspace, [{ slots, stream, hooks }], layers - 1);
  }
  return branches.map(({ tokens }) => tokens);
}
