import type { BlockSpec } from "../../checkpoint/architecture.js";
import type { Step } from "../../native/addon.js";
import { Arena } from "../../native/arena.js";
import { rowOf } from "../rows.js";
import type { Batch, PrefixTree, Sequence } from "./prefix-tree.js";
import type { Lease } from "./runtime.js";

/** Some tokens and their residual stream. */
export interface Rows {
  slots: Int32Array;
  /** [row, width] */
  stream: Float32Array;
}

/** The working memory that takes batches through the blocks, one batch at a time. */
export class Workspace {
  /** [slot]: the tree's, followed by those of generated tokens. */
  parents = new Int32Array();
  private readonly arena = new Arena();
  private readonly stream: Float32Array;
  /** [layer]. Blocks with the same rotary settings share a table. */
  private readonly rotations: Float32Array[];
  private readonly kvCaches: Float32Array;
  /** The length of one layer's KV cache. */
  private readonly kvCacheSize: number;
  private spareStream?: Float32Array;

  /** Generation needs a KV cache for every layer. Without `newTokens`, all layers reuse one. */
  constructor(
    readonly lease: Lease,
    batches: Batch<Sequence>[],
    private readonly newTokens: number,
  ) {
    const lengths = batches.flatMap(({ sequences }) =>
      sequences.map(({ tokens }) => tokens.length),
    );
    const longest = lengths.reduce((a, b) => Math.max(a, b), 0);
    const maxSlots = batches.reduce((most, { slots }) => Math.max(most, slots), 0);
    const { layers, width, kvHeads, headWidth, blocks } = lease.architecture;
    const tables: Record<string, Float32Array> = {};
    this.rotations = blocks.map(({ rotary }) => {
      const key = JSON.stringify(rotary);
      tables[key] ??= rotaryTable(rotary, longest + newTokens);
      return tables[key];
    });
    this.kvCacheSize = 2 * kvHeads * maxSlots * headWidth;
    this.stream = this.arena.floats(maxSlots * width);
    this.kvCaches = this.arena.floats(this.kvCacheSize * (newTokens > 0 ? layers : 1));
  }

  /** Starts a batch. Row i of the result is slot i. */
  embed(tree: PrefixTree, slots: number): Rows {
    this.parents = new Int32Array(slots).fill(-1);
    this.parents.set(tree.parents);
    const stream = this.stream.subarray(0, tree.tokens.length * this.lease.architecture.width);
    this.lease.checkpoint.embed(tree.tokens, tree.positions, stream);
    return { slots: tree.tokens.map((_, slot) => slot), stream };
  }

  /** Room for one more array the size of the stream. */
  spare(): Float32Array {
    this.spareStream ??= this.arena.floats(this.stream.length);
    return this.spareStream;
  }

  /** [2, kv head, slot, head width] */
  kvCache(layer: number): Float32Array {
    return rowOf(this.kvCaches, this.newTokens > 0 ? layer : 0, this.kvCacheSize);
  }

  /** What attention in this block needs to know about earlier tokens. */
  attentionState(layer: number): Pick<Step, "parents" | "kvCache" | "rotations"> {
    return {
      parents: this.parents,
      kvCache: this.kvCache(layer),
      rotations: this.rotations[layer],
    };
  }

  close(): void {
    this.arena.release();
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
