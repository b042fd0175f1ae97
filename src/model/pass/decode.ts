import type { Hook } from "../types.js";
import { applyHook, type Job, notFinite } from "./job.js";
import { greedyTokens } from "./logits.js";
import type { PrefixTree } from "./prefix-tree.js";
import type { Sweep } from "./workspace.js";

export interface Decoding {
  newTokens: number;
  /** A continuation ends before any of these. */
  stops: readonly number[];
  hook?: Hook;
  /** Called with how many prompts took a step. */
  onStep(prompts: number): void;
}

/**
 * Continues a batch greedily from the keys and values that its prefill left. `lastRows` is the
 * stream after the last block, at each prompt's last token.
 */
export async function decode(
  sweep: Sweep,
  jobs: Job[],
  tree: PrefixTree,
  lastRows: Float32Array,
  { newTokens, stops, hook, onStep }: Decoding,
): Promise<number[][]> {
  const { architecture, checkpoint } = sweep.turn;
  const { layers, width } = architecture;
  const branches = jobs.map((job, index) => ({
    job,
    tokens: [] as number[],
    slot: tree.paths[index][job.tokens.length - 1],
  }));
  let growing = branches;
  let stream = lastRows;
  let freeSlot = tree.tokens.length;

  for (let step = 0; step < newTokens; step++) {
    const chosen = await greedyTokens(sweep.turn, stream);
    growing = growing.filter((branch, row) => {
      if (chosen[row] < 0) throw notFinite(branch.job, layers - 1);
      if (stops.includes(chosen[row])) return false;
      branch.tokens.push(chosen[row]);
      return true;
    });
    onStep(jobs.length);
    if (step === newTokens - 1 || growing.length === 0) break;

    for (const branch of growing) {
      sweep.parents[freeSlot] = branch.slot;
      branch.slot = freeSlot++;
    }
    const slots = Int32Array.from(growing, ({ slot }) => slot);
    const positions = Int32Array.from(growing, ({ job }) => job.tokens.length + step);
    stream = lastRows.subarray(0, growing.length * width);
    checkpoint.embed(
      Int32Array.from(growing, ({ tokens }) => tokens[step]),
      positions,
      stream,
    );
    for (let layer = 0; layer < layers; layer++) {
      const forward = await sweep.enter(layer, layers - 1);
      await forward({ slots, stream });
      if (!hook?.layers.includes(layer)) continue;
      for (const [row, { job }] of growing.entries()) {
        applyHook(hook, { layer, prompt: job.index, token: positions[row] }, stream, [row], width);
      }
    }
  }
  return branches.map(({ tokens }) => tokens);
}
