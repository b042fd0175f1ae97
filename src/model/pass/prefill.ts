import type { BlockTiming, Hook } from "../options.js";
import { type Site, sourceOf } from "../readout.js";
import { gatherRows, meanOfRows, rowOf } from "../rows.js";
import { checkFinite, type Job } from "./context.js";
import { type BlockHook, type EditTarget, forward, userHook } from "./forward.js";
import { applyFinalNorm } from "./logits.js";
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
  const { site, layers, hook, lastLayer, needsLogits, onRead, onBlock } = options;
  const { lease } = workspace;
  const { width } = lease.architecture;
  const { tap, isInput, isFinalNorm } = sourceOf(site);
  const siteValues = () => (tap || isFinalNorm ? workspace.spare(stream.length) : stream);

  const read = async (layer: number): Promise<void> => {
    if (!layers.includes(layer)) return;
    const source = siteValues();
    if (isFinalNorm) await applyFinalNorm(lease, stream, source);
    lease.checkpoint.tensors.checkUnchanged?.();
    for (const [index, job] of jobs.entries()) {
      for (const [place, { start, end, isMean }] of job.spans.entries()) {
        const values =
          end - start === 1
            ? rowOf(source, paths[index][start], width)
            : gatherRows(source, paths[index].subarray(start, end), width);
        checkFinite(values, job, layer);
        lease.signal.throwIfAborted();
        await onRead(job, place, layer, isMean ? meanOfRows(values, width) : values);
      }
    }
  };
  const targets = jobs.map(
    ({ index, ownFrom }, at): EditTarget => [index, ownFrom, paths[at].subarray(ownFrom)],
  );
  const hooks: BlockHook[] = [
    { after: (_, timing) => onBlock(timing) },
    userHook(hook, batch, targets),
    {
      before: (layer) => (tap && layers.includes(layer) ? { [tap]: siteValues() } : undefined),
      after: (layer) => read(isInput ? layer + 1 : layer),
    },
  ];

  if (isInput) await read(0);
  const finalRows = hook?.layers.includes(lastLayer) ? slots : slotsRead(batch, needsLogits);
  await forward(workspace, [{ slots, stream, hooks, finalRows }], lastLayer);
}

function slotsRead({ jobs, paths }: Batch, needsLogits: boolean): Int32Array {
  const slots = new Set<number>();
  jobs.forEach(({ spans, scoresTokens }, index) => {
    const path = paths[index];
    for (const { start, end } of scoresTokens ? [{ start: 0, end: path.length }] : spans) {
      for (let token = start; token < end; token++) slots.add(path[token]);
    }
    if (needsLogits) slots.add(path[path.length - 1]);
  });
  return Int32Array.from(slots).sort();
}
