import type { Hook } from "../options.js";
import { notFinite } from "./context.js";
import { type BlockHook, type EditTarget, forward, userHook } from "./forward.js";
import { GeneratedMean, type Reading } from "./generated-means.js";
import { greedyTokens } from "./logits.js";
import { siteHook } from "./site-hook.js";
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
  options: DecodeOptions & Reading,
  onStep: () => void,
): Promise<number[][]> {
  const { newTokens = 0, stops = [], hook } = options;
  const { architecture, checkpoint } = workspace.lease;
  const { layers, width } = architecture;
  const branches = batch.jobs.map((job, index) => ({
    job,
    tokens: [] as number[],
    /** The token to run next, which may be a stop token. */
    newest: -1,
    mean: new GeneratedMean(job, options, width),
    slot: batch.paths[index][job.tokens.length - 1],
  }));
  let growing = branches;
  let stream = lastRows;
  let freeSlot = batch.slots.length;

  for (let step = 0; step < newTokens; step++) {
    const chosen = await greedyTokens(workspace.lease, stream);
    growing = growing.filter((branch, row) => {
      if (chosen[row] < 0) throw notFinite(branch.job, layers - 1);
      const hasStopped = step > branch.tokens.length;
      if (hasStopped) return false;
      branch.newest = chosen[row];
      // A stop token is read only when the model writes nothing else.
      if (stops.includes(chosen[row])) return step === 0 && branch.mean.limit > 0;
      branch.tokens.push(chosen[row]);
      return step < newTokens - 1 || step < branch.mean.limit;
    });
    onStep();
    if (growing.length === 0) break;

    for (const branch of growing) {
      workspace.parents[freeSlot] = branch.slot;
      branch.slot = freeSlot++;
    }
    const slots = Int32Array.from(growing, ({ slot }) => slot);
    const positions = Int32Array.from(growing, ({ job }) => job.tokens.length + step);
    stream = lastRows.subarray(0, growing.length * width);
    const newest = Int32Array.from(growing, (branch) => branch.newest);
    checkpoint.embed(newest, positions, stream);
    const targets = growing.map(({ job }, row): EditTarget => [job.index, positions[row], [row]]);
    const hooks: BlockHook[] = [userHook(hook, { slots, stream }, targets)];
    if (growing.some(({ mean }) => step < mean.limit)) {
      const addRows = (layer: number, values: Float32Array): void => {
        for (const [row, { mean }] of growing.entries()) mean.add(step, layer, values, row);
      };
      hooks.push(await siteHook(workspace, stream, options, addRows));
    }
    await forward(workspace, [{ slots, stream, hooks }], layers - 1);
  }
  for (const { mean } of branches) await mean.handOver();
  return branches.map(({ tokens }) => tokens);
}
