import type { Hook } from "../options.js";
import { type Job, notFinite } from "./context.js";
import { type BlockHook, type EditTarget, editTargets, forward, userHook } from "./forward.js";
import { GeneratedMean, type Reading } from "./generated-means.js";
import { greedyTokens } from "./logits.js";
import { longestShort } from "./rotary-table.js";
import { siteHook } from "./site-hook.js";
import type { Batch, Workspace } from "./workspace.js";

export interface DecodeOptions {
  newTokens?: number;
  /** A continuation ends before any of these. */
  stops?: readonly number[];
  hook?: Hook;
}

/** One prompt's continuation. */
interface Branch {
  job: Job;
  tokens: number[];
  /** The token to run next, which may be a stop token. */
  newest: number;
  mean: GeneratedMean;
  /** Of the last token that was run. */
  slot: number;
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
  const branches = batch.jobs.map(
    (job, index): Branch => ({
      job,
      tokens: [],
      newest: -1,
      mean: new GeneratedMean(job, options, width),
      slot: batch.paths[index][job.tokens.length - 1],
    }),
  );
  let freeSlot = batch.slots.length;

  /** Chooses each branch's token number `step`, and returns the branches that go on to run it. */
  async function choose(growing: Branch[], step: number, stream: Float32Array): Promise<Branch[]> {
    if (growing.length === 0 || step === newTokens) return [];
    const chosen = await greedyTokens(workspace.lease, stream);
    return growing.filter((branch, row) => {
      if (chosen[row] < 0) throw notFinite(branch.job, layers - 1);
      const hasStopped = step > branch.tokens.length;
      if (hasStopped) return false;
      branch.newest = chosen[row];
      // A stop token is read only when the model writes nothing else.
      if (stops.includes(chosen[row])) return step === 0 && branch.mean.limit > 0;
      branch.tokens.push(chosen[row]);
      return step < newTokens - 1 || step < branch.mean.limit;
    });
  }

  /** Runs each branch's token number `step`, and chooses the next. */
  async function advance(growing: Branch[], step: number): Promise<Branch[]> {
    if (growing.length === 0) return [];
    for (const branch of growing) {
      workspace.parents[freeSlot] = branch.slot;
      branch.slot = freeSlot++;
    }
    const slots = Int32Array.from(growing, ({ slot }) => slot);
    const positions = Int32Array.from(growing, ({ job }) => job.tokens.length + step);
    const stream = lastRows.subarray(0, growing.length * width);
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
    return choose(growing, step + 1, stream);
  }

  // [step]: the branches that this step makes long. They wait until the others have finished.
  const waiting: Branch[][] = [];
  let growing = await choose(branches, 0, lastRows);
  onStep();
  for (let step = 0; growing.length > 0; step++) {
    const turnsLong = ({ job }: Branch) => job.tokens.length + step === longestShort(architecture);
    waiting.push(growing.filter(turnsLong));
    growing = await advance(
      growing.filter((branch) => !turnsLong(branch)),
      step,
    );
    if (step + 1 < newTokens) onStep();
  }
  for (const [first, turned] of waiting.entries()) {
    if (turned.length === 0) continue;
    freeSlot = await runAgainAsLong(workspace, turned, first, hook);
    growing = turned;
    for (let step = first; growing.length > 0; step++) growing = await advance(growing, step);
  }
  for (const { mean } of branches) await mean.handOver();
  return branches.map(({ tokens }) => tokens);
}

/**
 * A long sequence's tokens are rotated by other angles, so its keys and values are computed anew, as
 * in transformers. Starts a batch of the tokens before number `step`, and returns its first free slot.
 */
async function runAgainAsLong(
  workspace: Workspace,
  branches: Branch[],
  step: number,
  hook: Hook | undefined,
): Promise<number> {
  const sequences = branches.map(({ job, tokens }): Job => {
    const earlier = [...job.tokens, ...tokens.slice(0, step)];
    return { ...job, tokens: earlier, wholeLength: earlier.length + 1 };
  });
  const batch = workspace.embed({ sequences, slots: workspace.parents.length });
  const { slots, stream, paths } = batch;
  const hooks = [userHook(hook, batch, editTargets(batch))];
  await forward(workspace, [{ slots, stream, hooks }], workspace.lease.architecture.layers - 1);
  for (const [at, branch] of branches.entries()) branch.slot = paths[at][paths[at].length - 1];
  return slots.length;
}
