import { invalid } from "../../errors.js";
import type { StepExtras } from "../../native/addon.js";
import { parseOptions } from "../../options.js";
import { INSPECT_OPTIONS } from "../options.js";
import { checkLayers } from "../readout.js";
import { gatherRows, rowOf } from "../rows.js";
import type { InspectOptions, Prompt } from "../types.js";
import { prepareJobs, type Reader } from "./context.js";
import { checkFinite, type Job } from "./job.js";
import { demandOf } from "./pass.js";
import { buildTree, inBatches, type PrefixTree } from "./prefix-tree.js";
import { type Rows, Sweep } from "./workspace.js";

/** Inspected tokens taken through a block at once. Each needs an attention pattern for each head. */
const TOKENS_AT_ONCE = 240;

/** Runs each prompt up to its inspected token, which is then a leaf that nothing else reads. */
export async function inspect(
  reader: Reader,
  prompts: readonly Prompt[],
  given: InspectOptions,
): Promise<void> {
  const { info, runtime } = reader;
  const options = parseOptions(INSPECT_OPTIONS, given);
  const { layer: last = info.layers - 1, position, signal, suffix, onProgress } = options;
  checkLayers([last], info.layers, "layer");
  const jobs = (await prepareJobs(reader, prompts, [position], { signal, suffix })).map((job) => {
    const [{ start, end }] = job.spans;
    return { ...job, tokens: job.tokens.slice(0, end), ownFrom: start };
  });
  if (jobs.length === 0) return;

  await runtime.takeTurn(demandOf(jobs), signal, async (turn) => {
    const batches = inBatches(jobs, turn.batchSlots, 0);
    const progress = {
      stage: `Inspecting ${info.name}`,
      done: 0,
      total: batches.length * (last + 1),
    };
    const sweep = new Sweep(turn, batches, 0);
    try {
      for (const { sequences: batch, slots } of batches) {
        const tree = buildTree(batch);
        const { context, groups } = splitLeaves(sweep.embed(tree, slots), batch, tree, info.width);
        for (let layer = 0; layer <= last; layer++) {
          const forward = await sweep.enter(layer, last);
          await forward(context, { keysOnly: layer === last });
          for (const group of groups) await inspectLeaves(sweep, layer, group, forward, options);
          onProgress?.({ ...progress, done: ++progress.done, unit: "steps" });
        }
      }
    } finally {
      sweep.close();
    }
  });
}

interface Leaves {
  jobs: Job[];
  paths: Int32Array[];
  rows: Rows;
}

function splitLeaves(all: Rows, jobs: Job[], { paths }: PrefixTree, width: number) {
  const pick = (slots: Int32Array): Rows => ({
    slots,
    stream: gatherRows(all.stream, slots, width),
  });
  const leaves = Int32Array.from(paths, (path) => path[path.length - 1]);
  const groups: Leaves[] = [];
  for (let start = 0; start < jobs.length; start += TOKENS_AT_ONCE) {
    const end = start + TOKENS_AT_ONCE;
    const rows = pick(leaves.slice(start, end));
    groups.push({ jobs: jobs.slice(start, end), paths: paths.slice(start, end), rows });
  }
  const isLeaf = new Set(leaves);
  return { context: pick(all.slots.filter((slot) => !isLeaf.has(slot))), groups };
}

async function inspectLeaves(
  sweep: Sweep,
  layer: number,
  { jobs, paths, rows }: Leaves,
  forward: (rows: Rows, extras: StepExtras) => Promise<void>,
  options: InspectOptions,
): Promise<void> {
  const { width, heads, keyHeads, headWidth } = sweep.turn.architecture;
  const patternWidth = Math.max(...paths.map(({ length }) => length));
  const each = (size: number): Float32Array => new Float32Array(jobs.length * size);
  const before = rows.stream.slice();
  const taps = {
    attentionOut: each(width),
    mlpOut: each(width),
    heads: each(heads * headWidth),
    pattern: each(heads * patternWidth),
  };
  await forward(rows, { ...taps, patternWidth, ...headEdits(sweep, layer, jobs, options) });

  for (const [row, job] of jobs.entries()) {
    const path = paths[row];
    const after = rowOf(rows.stream, row, width).slice();
    checkFinite(after, job, layer);
    const pattern = new Float32Array(heads * path.length);
    for (let head = 0; head < heads; head++) {
      const padded = rowOf(taps.pattern, row * heads + head, patternWidth);
      pattern.set(padded.subarray(0, path.length), head * path.length);
    }
    const valuesOf = (head: number): Float32Array => {
      const valueHead = keyHeads + Math.floor((head * keyHeads) / heads);
      const stored = rowOf(sweep.storedAt(layer), valueHead, sweep.parents.length * headWidth);
      return gatherRows(stored, path, headWidth);
    };
    options.onBlock({
      layer,
      prompt: job.index,
      token: path.length - 1,
      before: rowOf(before, row, width),
      after,
      attentionOut: rowOf(taps.attentionOut, row, width),
      mlpOut: rowOf(taps.mlpOut, row, width),
      heads: rowOf(taps.heads, row, heads * headWidth),
      pattern,
      valuesOf,
    });
  }
}

function headEdits(sweep: Sweep, layer: number, jobs: Job[], options: InspectOptions): StepExtras {
  if (!options.replaceHeads) return {};
  const { heads, headWidth } = sweep.turn.architecture;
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
