import type { Hook } from "../options.js";
import { type Job, notFinite } from "./context.js";
import { forward, userHook } from "./forward.js";
import { greedyTokens } from "./logits.js";
import type { PrefixTree } from "./prefix-tree.js";
import type { Workspace } from "./workspace.js";

interface DecodeOptions {
  newTokens: number;
  /** A continuation ends before any of these. */
  stops: readonly number[];
  hook?: Hook;
  onStep(): void;
}

/**
 * Continues a batch greedily from the KV caches that its prefill filled. `lastRows` is the
 * stream after the last block, at each prompt's last token.
 */
export async function decode(
  workspace: Workspace,
  jobs: Job[],
  tree: PrefixTree,
  lastRows: Float32Array,
  { newTokens, stops, hook, onStep }: DecodeOptions,
): Promise<number[][]> {
  const { architecture, checkpoint } = workspace.lease;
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
    checkpoint.embed(
      Int32Array.from(growing, ({ tokens }) => tokens[step]),
      positions,
      stream,
    );
    const rows = { slots, stream };
    const edited = growing.map(({ job }, row) => ({
      prompt: job.index,
      token: positions[row],
      rows: [row],
    }));
    await forward(workspace, [{ ...rows, hooks: [userHook(hook, rows, edited)] }], layers - 1);
  }
  return branches.map(({ tokens }) => tokens);
}
