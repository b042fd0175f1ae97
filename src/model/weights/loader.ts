import { BLOCK_MATRICES, type MatrixLayout } from "../../checkpoint/architecture.js";
import type { Checkpoint, Slab } from "../../checkpoint/checkpoint.js";
import type { Block, Engine, PackedMatrix, Precision } from "../../native/addon.js";
import { Arena } from "../../native/arena.js";
import { balance } from "./balance.js";
import type { ResidentWeights } from "./resident.js";

/** The engine packs whole panels, so a slab starts at a multiple of this. */
const SLAB_STEP = 32;

export interface WeightSizes {
  /** The largest block as stored, and a block as packed. */
  storedBlock: number;
  packedBlock: number;
  packedUnembedding: number;
}

/** Reads and packs weights for one pass. Blocks that are not resident take turns in one place. */
export class WeightLoader {
  readonly sizes: WeightSizes;
  private readonly arena = new Arena();
  private staging?: Uint8Array;
  private passing?: Uint8Array;
  private reading?: { layer: number; slabs: Promise<Slab[]> };

  constructor(
    private readonly checkpoint: Checkpoint,
    private readonly engine: Engine,
    private readonly precision: Precision,
    private readonly resident: ResidentWeights,
  ) {
    const { layers, width, vocabulary } = checkpoint.architecture;
    const blockSize = (layer: number, size: (matrix: MatrixLayout) => number): number =>
      this.matricesOf(layer).reduce((sum, matrix) => sum + size(matrix), 0);
    const stored = Array.from({ length: layers }, (_, layer) =>
      blockSize(layer, (matrix) => matrix.outputs * checkpoint.outputBytes(matrix)),
    );
    this.sizes = {
      storedBlock: Math.max(...stored),
      packedBlock: blockSize(0, (matrix) => engine.packedBytes({ ...matrix, precision })),
      packedUnembedding: engine.packedBytes({ precision, inputs: width, outputs: vocabulary }),
    };
  }

  /** The block is good until the next call. Block `upcoming` is read from disk in the meantime. */
  async block(layer: number, upcoming?: number): Promise<Block> {
    const block = this.resident.blocks.get(layer) ?? (await this.loadBlock(layer));
    if (upcoming !== undefined && !this.resident.blocks.has(upcoming))
      await this.startReading(upcoming);
    return block;
  }

  async unembedding(): Promise<PackedMatrix> {
    this.resident.unembedding ??= await this.loadUnembedding();
    return this.resident.unembedding;
  }

  /** Frees all but the resident weights. */
  async close(): Promise<void> {
    await this.stopReading();
    this.arena.release();
  }

  private async loadUnembedding(): Promise<PackedMatrix> {
    const layout = this.checkpoint.unembedding();
    const [matrix] = this.place(
      [layout],
      this.resident.roomForUnembedding(this.sizes.packedUnembedding),
    );
    const bytes = this.checkpoint.outputBytes(layout);
    const staging = await this.freeStaging();
    const outputs = Math.floor(staging.length / bytes / SLAB_STEP) * SLAB_STEP;
    for (let first = 0; first < layout.outputs; first += outputs) {
      const values = staging.subarray(0, Math.min(outputs, layout.outputs - first) * bytes);
      await this.engine.pack({
        matrix,
        ...(await this.checkpoint.readSlab(layout, first, values)),
      });
    }
    return matrix;
  }

  private async loadBlock(layer: number): Promise<Block> {
    const room = this.resident.roomForBlock(layer, this.sizes.packedBlock);
    if (!room) {
      this.passing ??= this.arena.bytes(this.sizes.packedBlock);
      return this.packBlock(layer, this.passing);
    }
    const block = await this.packBlock(layer, room);
    this.resident.blocks.set(layer, block);
    return block;
  }

  private async packBlock(layer: number, room: Uint8Array): Promise<Block> {
    const [qkv, attentionOut, mlpIn, mlpOut] = this.place(this.matricesOf(layer), room);
    const matrices = { qkv, attentionOut, mlpIn, mlpOut };
    const { checkpoint } = this;
    const layout = checkpoint.layout.block(layer);
    const stored = checkpoint.readNorm(layout.attentionNorm);
    const balanced = this.precision === "f32" ? undefined : balance(stored);
    const { slabs } = await this.startReading(layer);
    for (const [index, slab] of (await slabs).entries()) {
      const name = BLOCK_MATRICES[index];
      const inputScales = name === "qkv" ? balanced?.inputScales : undefined;
      await this.engine.pack({ matrix: matrices[name], ...slab, inputScales });
    }
    return {
      ...matrices,
      settings: checkpoint.architecture,
      attentionNorm: balanced?.norm ?? stored,
      mlpNorm: checkpoint.readNorm(layout.mlpNorm),
    };
  }

  private async startReading(layer: number): Promise<{ slabs: Promise<Slab[]> }> {
    if (this.reading?.layer === layer) return this.reading;
    const slabs = this.readBlock(layer, await this.freeStaging());
    slabs.catch(() => {}); // A failure is reported when the block is needed.
    this.reading = { layer, slabs };
    return this.reading;
  }

  private async readBlock(layer: number, staging: Uint8Array): Promise<Slab[]> {
    const slabs: Slab[] = [];
    let start = 0;
    for (const matrix of this.matricesOf(layer)) {
      const end = start + matrix.outputs * this.checkpoint.outputBytes(matrix);
      slabs.push(await this.checkpoint.readSlab(matrix, 0, staging.subarray(start, end)));
      start = end;
    }
    return slabs;
  }

  private async stopReading(): Promise<void> {
    await this.reading?.slabs.catch(() => {});
    this.reading = undefined;
  }

  private async freeStaging(): Promise<Uint8Array> {
    await this.stopReading();
    const smallestSlab = 4 * SLAB_STEP * this.checkpoint.architecture.width;
    this.staging ??= this.arena.bytes(Math.max(this.sizes.storedBlock, smallestSlab));
    return this.staging;
  }

  private matricesOf(layer: number): MatrixLayout[] {
    const block = this.checkpoint.layout.block(layer);
    return BLOCK_MATRICES.map((name) => block[name]);
  }

  /** Lays matrices one after another in `room`. */
  private place(layouts: MatrixLayout[], room: Uint8Array): PackedMatrix[] {
    let start = 0;
    return layouts.map(({ inputs, outputs }) => {
      const shape = { precision: this.precision, inputs, outputs };
      const packed = room.subarray(start, start + this.engine.packedBytes(shape));
      start += packed.length;
      return { ...shape, packed };
    });
  }
}
