import type { Block, PackedMatrix } from "../../native/addon.js";
import { Arena } from "../../native/arena.js";

/** Packed weights that outlive a pass: the first few blocks, and the output matrix. */
export class ResidentWeights {
  readonly blocks = new Map<number, Block>();
  unembedding?: PackedMatrix;
  keepsUnembedding = false;
  private capacity = 0;
  private blockRoom?: ArrayBuffer;
  private readonly blockArena = new Arena();
  private readonly unembeddingArena = new Arena();

  get bytes(): number {
    return (this.blockRoom?.byteLength ?? 0) + (this.unembedding?.packed.length ?? 0);
  }

  /** Keeps up to `capacity` blocks from now on. Any other number than before frees them all. */
  resize(capacity: number, keepsUnembedding: boolean): void {
    if (capacity !== this.capacity) {
      this.capacity = capacity;
      this.blocks.clear();
      this.blockRoom = undefined;
      this.blockArena.release();
    }
    this.keepsUnembedding = keepsUnembedding;
    if (keepsUnembedding) return;
    this.unembedding = undefined;
    this.unembeddingArena.release();
  }

  /** Where a block goes, if it is one to keep. Pages take no memory until they are written. */
  roomForBlock(layer: number, bytes: number): Uint8Array | undefined {
    if (layer >= this.capacity) return undefined;
    this.blockRoom ??= this.blockArena.buffer(this.capacity * bytes);
    return new Uint8Array(this.blockRoom, layer * bytes, bytes);
  }

  roomForUnembedding(bytes: number): Uint8Array {
    this.unembeddingArena.release();
    return this.unembeddingArena.bytes(bytes);
  }
}
