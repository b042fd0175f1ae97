import type { StepExtras } from "../../native/addon.js";
import { Arena } from "../../native/arena.js";
import { rowOf } from "../rows.js";
import type { Batch, PrefixTree, Sequence } from "./prefix-tree.js";
import { rotationTable } from "./rotary.js";
import type { Turn } from "./runtime.js";

/** Some tokens and their residual stream. */
export interface Rows {
  slots: Int32Array;
  /** [row, width] */
  stream: Float32Array;
}

/** The working memory that takes batches through the blocks, one batch at a time. */
export class Sweep {
  /** [slot]: the tree's, followed by those of generated tokens. */
  parents = new Int32Array();
  private readonly arena = new Arena();
  private readonly stream: Float32Array;
  private readonly rotations: Float32Array;
  private readonly keysAndValues: Float32Array;
  /** The values in one layer's keys and values. */
  private readonly storedSize: number;
  private spareStream?: Float32Array;

  /** To add `newTokens` to each sequence, it keeps the keys and values of every layer. */
  constructor(
    readonly turn: Turn,
    batches: Batch<Sequence>[],
    private readonly newTokens: number,
  ) {
    const lengths = batches.flatMap(({ sequences }) =>
      sequences.map(({ tokens }) => tokens.length),
    );
    const longest = lengths.reduce((a, b) => Math.max(a, b), 0);
    const mostSlots = batches.reduce((most, { slots }) => Math.max(most, slots), 0);
    this.rotations = rotationTable(turn.architecture, longest + newTokens);
    const { layers, width, keyHeads, headWidth } = turn.architecture;
    this.storedSize = 2 * keyHeads * mostSlots * headWidth;
    this.stream = this.arena.floats(mostSlots * width);
    this.keysAndValues = this.arena.floats(this.storedSize * (newTokens > 0 ? layers : 1));
  }

  /** Starts a batch. Row i of the result is slot i. */
  embed(tree: PrefixTree, slots: number): Rows {
    this.parents = new Int32Array(slots).fill(-1);
    this.parents.set(tree.parents);
    const stream = this.stream.subarray(0, tree.tokens.length * this.turn.architecture.width);
    this.turn.checkpoint.embed(tree.tokens, tree.positions, stream);
    return { slots: tree.tokens.map((_, slot) => slot), stream };
  }

  /** Room for one more array the size of the stream. */
  spare(): Float32Array {
    this.spareStream ??= this.arena.floats(this.stream.length);
    return this.spareStream;
  }

  /** [2, key head, slot, head width] */
  storedAt(layer: number): Float32Array {
    return rowOf(this.keysAndValues, this.newTokens > 0 ? layer : 0, this.storedSize);
  }

  /** Loads a block, and returns the function that takes rows through it. */
  async enter(layer: number, lastLayer: number) {
    const { weights, engine, signal } = this.turn;
    signal.throwIfAborted();
    const block = await weights.block(layer, layer < lastLayer ? layer + 1 : undefined);
    const { parents, rotations } = this;
    const keysAndValues = this.storedAt(layer);
    return async (rows: Rows, extras: StepExtras = {}): Promise<void> => {
      signal.throwIfAborted();
      await engine.forward(block, { ...rows, ...extras, parents, keysAndValues, rotations });
    };
  }

  close(): void {
    this.arena.release();
  }
}
