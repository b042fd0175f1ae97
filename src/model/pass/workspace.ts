import { rowOf } from "../rows.js";
import { memoryNeeds } from "../weights/memory-plan.js";
import type { Job } from "./context.js";
import { type BatchPlan, buildTree, inBatches, type PrefixTree } from "./prefix-tree.js";
import { longestShort, rotaryTable } from "./rotary-table.js";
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
  /** [layer], for the current batch. */
  rotations: Float32Array[] = [];
  /** [layer][2, kv head, slot, head width]. Unless tokens are generated, all layers reuse one. */
  readonly kvCaches: Float32Array[];
  /** Blocks with the same rotary settings share a table. */
  private readonly tables: Record<string, Float32Array> = {};
  private readonly positions: number;
  private readonly stream: Float32Array;
  private spareStream?: Float32Array;

  constructor(
    readonly lease: Lease,
    jobs: Job[],
    newTokens = 0,
  ) {
    const { layers, width, kvHeads, headWidth, blocks } = lease.architecture;
    // Short and long prompts give one prefix different values, so they never share a batch.
    const byLength = Map.groupBy(jobs, (job) => this.isLong(job));
    this.plans = [...byLength.values()].flatMap((alike) =>
      inBatches(alike, lease.batchSlots, newTokens),
    );
    const maxSlots = this.plans.reduce((max, { slots }) => Math.max(max, slots), 0);
    this.positions = memoryNeeds(jobs, newTokens).longest;
    this.stream = lease.arena.floats(maxSlots * width);
    const [count, size] = [newTokens > 0 ? layers : 1, 2 * kvHeads * maxSlots * headWidth];
    const all = lease.arena.floats(count * size);
    this.kvCaches = blocks.map((_, layer) => rowOf(all, layer % count, size));
  }

  /** Starts a batch, which replaces the one before. */
  embed({ sequences: jobs, slots }: BatchPlan<Job>): Batch {
    const tree = buildTree(jobs);
    const isLong = this.isLong(jobs[0]);
    this.rotations = this.lease.architecture.blocks.map(({ rotary }) => {
      const key = JSON.stringify([rotary, isLong]);
      this.tables[key] ??= rotaryTable(rotary, this.positions, isLong);
      return this.tables[key];
    });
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

  private isLong({ tokens, wholeLength = tokens.length }: Job): boolean {
    return wholeLength > longestShort(this.lease.architecture);
  }
}
