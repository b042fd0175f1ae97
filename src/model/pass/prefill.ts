import type { StepExtras } from "../../native/addon.js";
import { gatherRows, meanOfRows, rowOf, scatterRows } from "../rows.js";
import type { BlockTiming, Hook, Site } from "../types.js";
import { applyHook, checkFinite, type Job } from "./job.js";
import { applyFinalNorm } from "./logits.js";
import type { PrefixTree } from "./prefix-tree.js";
import type { Rows, Sweep } from "./workspace.js";

const TAPS: Partial<Record<Site, keyof StepExtras>> = {
  resid_mid: "residualMid",
  attn_out: "attentionOut",
  mlp_out: "mlpOut",
};

/** Below this share of the rows, the last block pays to run on them alone. */
const FEW_ROWS = 0.6;

export interface Reading {
  site: Site;
  layers: readonly number[];
  /** The stream after the model's last block is wanted too, at each prompt's last token. */
  needsLogits: boolean;
  hook?: Hook;
  /** `values` is [token, width], or [width] for a mean, and is good until this returns. */
  onRead(job: Job, span: number, layer: number, values: Float32Array): void | Promise<void>;
  onBlock(timing: BlockTiming): void;
}

/** The deepest block that has to run: -1 when the embedding is all that is read. */
export function deepestBlock(
  reading: Pick<Reading, "site" | "layers" | "needsLogits">,
  layerCount: number,
): number {
  if (reading.needsLogits) return layerCount - 1;
  return Math.max(...reading.layers) - (reading.site === "resid_pre" ? 1 : 0);
}

/** Takes one batch of prompts through the blocks, and reads each layer as it finishes. */
export async function prefill(
  sweep: Sweep,
  rows: Rows,
  jobs: Job[],
  tree: PrefixTree,
  reading: Reading,
): Promise<void> {
  const { site, layers, hook } = reading;
  const { width, layers: layerCount } = sweep.turn.architecture;
  const read = async (layer: number, source: Float32Array): Promise<void> => {
    if (!layers.includes(layer)) return;
    sweep.turn.checkpoint.tensors.checkUnchanged?.();
    for (const [index, job] of jobs.entries()) {
      for (const [place, { start, end, isMean }] of job.spans.entries()) {
        const path = tree.paths[index];
        const values =
          end - start === 1
            ? rowOf(source, path[start], width)
            : gatherRows(source, path.subarray(start, end), width);
        checkFinite(values, job, layer);
        sweep.turn.signal.throwIfAborted();
        await reading.onRead(job, place, layer, isMean ? meanOfRows(values, width) : values);
      }
    }
  };

  if (site === "resid_pre") await read(0, rows.stream);
  const last = deepestBlock(reading, layerCount);
  const counts = sweep.turn.checkpoint.weightCounts();
  for (let layer = 0; layer <= last; layer++) {
    const tap = layers.includes(layer) ? TAPS[site] : undefined;
    const isEdited = hook?.layers.includes(layer);
    const wanted = layer === last && !isEdited ? wantedSlots(jobs, tree, reading) : rows.slots;
    const forward = await sweep.enter(layer, last);
    const started = performance.now();
    const isPartial = wanted.length < FEW_ROWS * rows.slots.length;
    if (isPartial) {
      await forward(rows, { keysOnly: true });
      const stream = gatherRows(rows.stream, wanted, width);
      const tapped = tap && new Float32Array(stream.length);
      await forward({ slots: wanted, stream }, tap && { [tap]: tapped });
      scatterRows(stream, wanted, rows.stream);
      if (tapped) scatterRows(tapped, wanted, sweep.spare());
    } else {
      await forward(rows, tap && { [tap]: sweep.spare() });
    }
    const milliseconds = performance.now() - started;
    const tokens = rows.slots.length;
    const products = isPartial
      ? tokens * counts.qkv + wanted.length * counts.all
      : tokens * counts.all;
    reading.onBlock({ layer, tokens, operations: 2 * products, milliseconds });

    if (hook && isEdited) {
      jobs.forEach(({ index, ownFrom }, place) => {
        const slots = tree.paths[place].subarray(ownFrom);
        applyHook(hook, { layer, prompt: index, token: ownFrom }, rows.stream, slots, width);
      });
    }
    if (site === "resid_pre") await read(layer + 1, rows.stream);
    else if (site === "resid_post") await read(layer, rows.stream);
    else if (tap) await read(layer, sweep.spare());
  }
  if (site === "final_norm") {
    await applyFinalNorm(sweep.turn, rows.stream, sweep.spare());
    await read(last, sweep.spare());
  }
}

/** The slots whose stream is used after the last block. */
function wantedSlots(jobs: Job[], tree: PrefixTree, { needsLogits }: Reading): Int32Array {
  const slots = new Set<number>();
  jobs.forEach(({ spans, scoresTokens }, index) => {
    const path = tree.paths[index];
    for (const { start, end } of spans) {
      for (let token = start; token < end; token++) slots.add(path[token]);
    }
    if (scoresTokens) for (const slot of path) slots.add(slot);
    if (needsLogits) slots.add(path[path.length - 1]);
  });
  return Int32Array.from(slots).sort();
}
