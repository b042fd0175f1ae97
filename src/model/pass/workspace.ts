import type { BlockSpec } from "../../checkpoint/architecture.js";
import { rowOf } from "../rows.js";
import { memoryNeeds } from "../weights/memory-plan.js";
import type { Job } from "./context.js";
import { type BatchPlan, buildTree, inBatches, type PrefixTree } from "./prefix-tree.js";
import type { Lease } from "./runtime.js";

/** Some tokens and their residual stream. */
export interface Rows {
  slots: Int32Array;
  /** [row, width] */
  stream: Float32Array;
}

/** Prompts that go through the blocks together. Row i of the stream is slot i of the tree. */
export interface Batch extends Rows, PrefixTree {
  jobs: Job[];
}

/** Cuts a pass into batches, and holds the working memory that they use one after another. */
export class Workspace {
  readonly plans: BatchPlan<Job>[];
  /** [slot]: the tree's, followed by those of generated tokens. */
  parents = new Int32Array();
  /** [layer]. Blocks with the same rotary settings share a table. */
  readonly rotations: Float32Array[];
  /** [layer][2, kv head, slot, head width]. Unless tokens are generated, all layers reuse one. */
  readonly kvCaches: Float32Array[];
  private readonly stream: Float32Array;
  private spareStream?: Float32Array;

  constructor(
    readonly lease: Lease,
    jobs: Job[],
    newTokens = 0,
  ) {
    const { layers, width, kvHeads, headWidth, blocks } = lease.architecture;
    this.plans = inBatches(jobs, lease.batchSlots, newTokens);
    const maxSlots = this.plans.reduce((max, { slots }) => Math.max(max, slots), 0);
    const tables: Record<string, Float32Array> = {};
    this.rotations = blocks.map(({ rotary }) => {
      const key = JSON.stringify(rotary);
      tables[key] ??= rotaryTable(rotary, memoryNeeds(jobs, newTokens).longest);
      return tables[key];
    });
    this.stream = lease.arena.floats(maxSlots * width);
    const [count, size] = [newTokens > 0 ? layers : 1, 2 * kvHeads * maxSlots * headWidth];
    const all = lease.arena.floats(count * size);
    this.kvCaches = blocks.map((_, layer) => rowOf(all, layer % count, size));
  }

  /** Starts a batch, which replaces the one before. */
  embed({ sequences: jobs, slots }: BatchPlan<Job>): Batch {
    const tree = buildTree(jobs);
    this.parents = new Int32Array(slots).fill(-1);
    this.parents.set(tree.parents);
    const stream = this.stream.subarray(0, tree.tokens.length * this.lease.architecture.width);
    this.lease.checkpoint.embed(tree.tokens, tree.positions, stream);
    return { ...tree, jobs, slots: tree.tokens.map((_, slot) => slot), stream };
  }

  /** A second array, of up to the stream's length. Every call gives the same memory. */
  spare(length: number): Float32Array {
    this.spareStream ??= this.lease.arena.floats(this.stream.length);
    return this.spareStream.subarray(0, length);
  }
}

/**
 * [position, width]: cosines, then sines. Angles are rounded to float32 at the same steps as
 * in transformers, since Pythia's huge attention scores magnify any difference.
 */
function rotaryTable({ width, base }: BlockSpec["rotary"], positions: number): Float32Array {
  const { fround } = Math;
  const half = width / 2;
  const table = new Float32Array(positions * width);
  for (let i = 0; i < half; i++) {
    const frequency = fround(1 / fround(base ** fround(i / half)));
    for (let position = 0; position < positions; position++) {
      const angle = fround(position * frequency);
      table[position * width + i] = Math.cos(angle);
      table[position * width + half + i] = Math.sin(angle);
    }
  }
  return table;
}
