import { invalid } from "../../errors.js";
import type { TapsAndEdits } from "../../native/addon.js";
import { loadAddon } from "../../native/load.js";
import { parseOptions } from "../../options.js";
import type { InspectOptions } from "../options.js";
import { type BlockView, INSPECT_OPTIONS } from "../options.js";
import { checkLayers } from "../readout.js";
import { gatherRows, rowOf } from "../rows.js";
import type { Prompt } from "../types.js";
import { memoryNeeds } from "../weights/memory-plan.js";
import { checkFinite, type Job, type ModelContext, prepareJobs } from "./context.js";
import { type BlockHook, forward, type Group } from "./forward.js";
import { buildTree, inBatches, type PrefixTree } from "./prefix-tree.js";
import { type Rows, Workspace } from "./workspace.js";

/** Runs each prompt up to its inspected token, which is then a leaf: no other token attends to it. */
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
    return { ...job, tokens: job.tokens.slice(0, end), ownFrom: start };
  });
  if (jobs.length === 0) return;

  await runtime.withLease(memoryNeeds(jobs), signal, async (lease) => {
    const batches = inBatches(jobs, lease.batchSlots, 0);
    const progress = {
      stage: `Inspecting ${info.name}`,
      done: 0,
      total: batches.length * (last + 1),
    };
    const workspace = new Workspace(lease, batches, 0);
    try {
      for (const { sequences: batch, slots } of batches) {
        const tree = buildTree(batch);
        const groups = splitLeaves(workspace, workspace.embed(tree, slots), batch, tree, options);
        const report = () => onProgress?.({ ...progress, done: ++progress.done, unit: "steps" });
        groups.at(-1)?.hooks.push({ after: report });
        await forward(workspace, groups, last);
      }
    } finally {
      workspace.close();
    }
  });
}

/** One group for all the earlier tokens, and then the inspected ones, a few to a group. */
function splitLeaves(
  workspace: Workspace,
  all: Rows,
  jobs: Job[],
  { paths }: PrefixTree,
  options: InspectOptions,
): Group[] {
  const { width } = workspace.lease.architecture;
  const pick = (slots: Int32Array): Rows => ({
    slots,
    stream: gatherRows(all.stream, slots, width),
  });
  const leaves = Int32Array.from(paths, (path) => path[path.length - 1]);
  const isLeaf = new Set(leaves);
  const earlier = pick(all.slots.filter((slot) => !isLeaf.has(slot)));
  const groups: Group[] = [{ ...earlier, hooks: [], finalRows: new Int32Array() }];
  // Groups are small because each row needs an attention pattern for every head.
  const { chunkRows } = loadAddon();
  for (let start = 0; start < jobs.length; start += chunkRows) {
    const end = start + chunkRows;
    const rows = pick(leaves.slice(start, end));
    const hook = viewHook(
      workspace,
      rows,
      jobs.slice(start, end),
      paths.slice(start, end),
      options,
    );
    groups.push({ ...rows, hooks: [hook] });
  }
  return groups;
}

/** Taps everything in a block, and gives the caller a view of each row. */
function viewHook(
  workspace: Workspace,
  { stream }: Rows,
  jobs: Job[],
  paths: Int32Array[],
  options: InspectOptions,
): BlockHook {
  const { width, heads, kvHeads, headWidth } = workspace.lease.architecture;
  const patternWidth = Math.max(...paths.map(({ length }) => length));
  const each = (size: number): Float32Array => new Float32Array(jobs.length * size);
  /** Emptied after each block, so that only one group's taps are held at a time. */
  let taps: Record<string, Float32Array> = {};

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
      const stored = rowOf(
        workspace.kvCache(layer),
        valueHead,
        workspace.parents.length * headWidth,
      );
      return gatherRows(stored, path, headWidth);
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
      };
      taps = { ...filled, input: stream.slice() };
      return { ...filled, ...headEdits(workspace, layer, jobs, options) };
    },
    after(layer) {
      for (const [row, job] of jobs.entries()) options.onBlock(viewOf(layer, job, row));
      taps = {};
    },
  };
}

function headEdits(
  workspace: Workspace,
  layer: number,
  jobs: Job[],
  options: InspectOptions,
): TapsAndEdits {
  if (!options.replaceHeads) return {};
  const { heads, headWidth } = workspace.lease.architecture;
  const headScale = new Float32Array(jobs.length * heads * headWidth).fill(1);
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
}
