import type { BlockTiming, Hook } from "../options.js";
import type { Site } from "../readout.js";
import { gatherRows, meanOfRows, rowOf } from "../rows.js";
import { checkFinite, firstScored, isGenerated, type Job } from "./context.js";
import { type BlockHook, editTargets, forward, userHook } from "./forward.js";
import { siteHook } from "./site-hook.js";
import type { Batch, Workspace } from "./workspace.js";

export interface PrefillOptions {
  site: Site;
  layers: readonly number[];
  /** The deepest block to run: -1 when the embedding is all that is read. */
  lastLayer: number;
  /** That block's output is used at each prompt's last token, too. */
  needsLogits: boolean;
  hook?: Hook;
  /** `values` is [token, width], or [width] for a mean, and is valid until this returns. */
  onRead(job: Job, span: number, layer: number, values: Float32Array): void | Promise<void>;
  onBlock(timing: BlockTiming): void;
}

/** Takes one batch of prompts through the blocks, and reads each layer as it finishes. */
export async function prefill(workspace: Workspace, batch: Batch, options: PrefillOptions) {
  const { jobs, paths, slots, stream } = batch;
  const { hook, lastLayer, needsLogits, onRead, onBlock } = options;
  const { lease } = workspace;
  const { width } = lease.architecture;

  const read = async (layer: number, source: Float32Array): Promise<void> => {
    for (const [index, job] of jobs.entries()) {
      const path = paths[index];
      for (const [place, span] of job.spans.entries()) {
        if (isGenerated(job, span)) continue;
        const { start, end, isMean, only } = span;
        const rows = only?.map((token) => path[token]) ?? path.subarray(start, end);
        const values =
          rows.length === 1 ? rowOf(source, rows[0], width) : gatherRows(source, rows, width);
        checkFinite(values, job, layer);
        lease.signal.throwIfAborted();
        await onRead(job, place, layer, isMean ? meanOfRows(values, width) : values);
      }
    }
  };
  const hooks: BlockHook[] = [
    { after: (_, timing) => onBlock(timing) },
    userHook(hook, batch, editTargets(batch)),
    await siteHook(workspace, stream, options, read),
  ];
  const finalRows = hook?.layers.includes(lastLayer) ? slots : slotsRead(batch, needsLogits);
  await forward(workspace, [{ slots, stream, hooks, finalRows }], lastLayer);
}

function slotsRead({ jobs, paths }: Batch, needsLogits: boolean): Int32Array {
  const slots = new Set<number>();
  jobs.forEach((job, index) => {
    const path = paths[index];
    for (const { start, end } of [
      ...job.spans,
      { start: firstScored(job) - 1, end: path.length - 1 },
    ]) {
      for (const slot of path.subarray(start, end)) slots.add(slot);
    }
    if (needsLogits) slots.add(path[path.length - 1]);
  });
  return Int32Array.from(slots).sort();
}
