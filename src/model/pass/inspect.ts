import { invalid } from "../../errors.js";
import type { TapsAndEdits } from "../../native/addon.js";
import { loadAddon } from "../../native/load.js";
import { parseOptions } from "../../options.js";
import { type BlockView, INSPECT_OPTIONS, type InspectOptions } from "../options.js";
import { checkLayers } from "../readout.js";
import { gatherRows, rowOf } from "../rows.js";
import type { Prompt } from "../types.js";
import { memoryNeeds } from "../weights/memory-plan.js";
import { checkFinite, type Job, type ModelContext, prepareJobs } from "./context.js";
import { type BlockHook, forward, type Group } from "./forward.js";
import { type Batch, Workspace } from "./workspace.js";

/** Runs each prompt up to its inspected token, a leaf of the tree that no token attends to. */
export async function inspect(
  model: ModelContext,
  prompts: readonly Prompt[],
  given: InspectOptions,
): Promise<void> {
  const { info, runtime } = model;
  const options = parseOptions(INSPECT_OPTIONS, given);
  const { layer: last = info.layers - 1, position, signal, suffix, onProgress } = options;
  checkLayers([last], info.layers, "layer");
  const jobs = (await prepareJobs(model, prompts, [position], { signal, suffix })).map((job) => {
    const [{ start, end }] = job.spans;
    return {
      ...job,
      tokens: job.tokens.slice(0, end),
      ownFrom: start,
      wholeLength: job.tokens.length,
    };
  });
  if (jobs.length === 0) return;

  await runtime.withLease(memoryNeeds(jobs), signal, async (lease) => {
    const workspace = new Workspace(lease, jobs);
    const [stage, total] = [`Inspecting ${info.name}`, workspace.plans.length * (last + 1)];
    let done = 0;
    const report = () => onProgress?.({ stage, done: ++done, total, unit: "steps" });
    for (const plan of workspace.plans) {
      const groups = splitLeaves(workspace, workspace.embed(plan), options);
      groups.at(-1)?.hooks.push({ after: report });
      await forward(workspace, groups, last);
    }
  });
}

/** One group for all the earlier tokens, and then the inspected ones, a few to a group. */
function splitLeaves(workspace: Workspace, batch: Batch, options: InspectOptions): Group[] {
  const { width } = workspace.lease.architecture;
  const pick = (slots: Int32Array) => ({ slots, stream: gatherRows(batch.stream, slots, width) });
  const leaves = Int32Array.from(batch.paths, (path) => path[path.length - 1]);
  const isLeaf = new Set(leaves);
  const earlier = pick(batch.slots.filter((slot) => !isLeaf.has(slot)));
  const groups: Group[] = [{ ...earlier, hooks: [], finalRows: new Int32Array() }];
  // Groups are small because each row needs an attention pattern for every head.
  const { chunkRows } = loadAddon();
  for (let start = 0; start < leaves.length; start += chunkRows) {
    const end = start + chunkRows;
    const rows = pick(leaves.slice(start, end));
    const prompts = { jobs: batch.jobs.slice(start, end), paths: batch.paths.slice(start, end) };
    groups.push({ ...rows, hooks: [viewHook(workspace, { ...rows, ...prompts }, options)] });
  }
  return groups;
}

/** Taps everything in a block, and gives the caller a view of each row. */
function viewHook(
  { lease, kvCaches, parents }: Workspace,
  { stream, jobs, paths }: Pick<Batch, "stream" | "jobs" | "paths">,
  options: InspectOptions,
): BlockHook {
  const { width, heads, kvHeads, headWidth, epsilon } = lease.architecture;
  const patternWidth = Math.max(...paths.map(({ length }) => length));
  const each = (size: number): Float32Array => new Float32Array(jobs.length * size);
  /** Emptied after each block, so that only one group's taps are held at a time. */
  let taps: Record<string, Float32Array> = {};

  const headEdits = (layer: number): TapsAndEdits => {
    if (!options.replaceHeads) return {};
    const headScale = each(heads * headWidth).fill(1);
    const headShift = new Float32Array(headScale.length);
    for (const [row, { index }] of jobs.entries()) {
      for (const [head, values] of options.replaceHeads(layer, index) ?? []) {
        checkLayers([head], heads, "a replaced head");
        if (values?.length !== headWidth)
          throw invalid("a replaced head", `${headWidth} values`, values?.length);
        rowOf(headScale, row * heads + head, headWidth).fill(0);
        rowOf(headShift, row * heads + head, headWidth).set(values);
      }
    }
    return { headScale, headShift };
  };
  const viewOf = (layer: number, job: Job, row: number): BlockView => {
    const path = paths[row];
    const after = rowOf(stream, row, width).slice();
    checkFinite(after, job, layer);
    const pattern = new Float32Array(heads * path.length);
    for (let head = 0; head < heads; head++) {
      const padded = rowOf(taps.pattern, row * heads + head, patternWidth);
      pattern.set(padded.subarray(0, path.length), head * path.length);
    }
    const valuesOf = (head: number): Float32Array => {
      const valueHead = kvHeads + Math.floor((head * kvHeads) / heads);
      return gatherRows(
        rowOf(kvCaches[layer], valueHead, parents.length * headWidth),
        path,
        headWidth,
      );
    };
    return {
      layer,
      prompt: job.index,
      token: path.length - 1,
      before: rowOf(taps.input, row, width),
      after,
      attentionOut: rowOf(taps.attentionOut, row, width),
      mlpOut: rowOf(taps.mlpOut, row, width),
      heads: rowOf(taps.heads, row, heads * headWidth),
      writeScale: taps.projected ? rmsScale(rowOf(taps.projected, row, width), epsilon) : 1,
      pattern,
      valuesOf,
    };
  };
  return {
    before(layer) {
      const filled = {
        attentionOut: each(width),
        mlpOut: each(width),
        heads: each(heads * headWidth),
        pattern: each(heads * patternWidth),
        ...(lease.checkpoint.layout.block(layer).attentionOutNorm && { projected: each(width) }),
      };
      taps = { ...filled, input: stream.slice() };
      return { ...filled, ...headEdits(layer) };
    },
    after(layer) {
      for (const [row, job] of jobs.entries()) options.onBlock(viewOf(layer, job, row));
      taps = {};
    },
  };
}

/** What an RMS norm multiplies these values by, besides its gain. */
function rmsScale(values: Float32Array, epsilon: number): number {
  const squares = values.reduce((sum, value) => sum + value * value, 0);
  return 1 / Math.sqrt(squares / values.length + epsilon);
}
