import { BLOCK_MATRICES, type MatrixLayout } from "../../checkpoint/architecture.js";
import type { Checkpoint, Slab } from "../../checkpoint/checkpoint.js";
import type { Block, Engine, Norm, PackedMatrix, Precision } from "../../native/addon.js";
import type { Arena } from "../../native/arena.js";
import { loadAddon } from "../../native/load.js";
import type { ResidentWeights } from "./resident.js";

export interface WeightSizes {
  /** The bytes of the largest block, as stored and as packed. */
  storedBlock: number;
  packedBlock: number;
  /** The bytes of the packed output matrix, and of the least part of it that can be used. */
  packedUnembedding: number;
  packedSlice: number;
}

/** Reads and packs weights for one pass. Blocks that are not resident all reuse one buffer. */
export class WeightLoader {
  readonly sizes: WeightSizes;
  /** Slabs of the output matrix are whole panels, so they start at multiples of this. */
  private readonly slabStep = loadAddon().qBlockSize;
  /** Weights as they are stored, and the packed block that is not resident. */
  private staging?: Uint8Array;
  private streamed?: Uint8Array;
  private prefetch?: { layer: number; slabs: Promise<Slab[][]> };

  constructor(
    private readonly checkpoint: Checkpoint,
    private readonly engine: Engine,
    private readonly precision: Precision,
    private readonly resident: ResidentWeights,
    private readonly arena: Arena,
  ) {
    const { blocks, width, vocabulary } = checkpoint.architecture;
    const largestBlock = (size: (matrix: MatrixLayout) => number): number =>
      Math.max(
        ...blocks.map((_, layer) =>
          this.matricesOf(layer).reduce((sum, matrix) => sum + size(matrix), 0),
        ),
      );
    this.sizes = {
      storedBlock: largestBlock((matrix) => checkpoint.matrixBytes(matrix)),
      packedBlock: largestBlock((matrix) => engine.packedBytes({ ...matrix, precision })),
      packedUnembedding: engine.packedBytes({ precision, inputs: width, outputs: vocabulary }),
      packedSlice: engine.packedBytes({
        precision,
        inputs: width,
        outputs: loadAddon().sliceOutputs,
      }),
    };
  }

  /** The block is valid until the next call. Block `upcoming` is read from disk in the meantime. */
  async block(layer: number, upcoming?: number): Promise<Block> {
    const block = this.resident.blocks.get(layer) ?? (await this.loadBlock(layer));
    if (upcoming !== undefined && !this.resident.blocks.has(upcoming))
      await this.startPrefetch(upcoming);
    return block;
  }

  /**
   * The output matrix, whole if it is resident. Otherwise it comes in parts, which take the place of
   * the block that is not resident. Each is valid until the next.
   */
  async *unembedding(): AsyncGenerator<{ matrix: PackedMatrix; firstOutput: number }> {
    const { resident, sizes } = this;
    const { vocabulary } = this.checkpoint.architecture;
    if (resident.keepsUnembedding) {
      resident.unembedding ??= await this.packOutputs(
        0,
        vocabulary,
        resident.roomForUnembedding(sizes.packedUnembedding),
      );
      yield { matrix: resident.unembedding, firstOutput: 0 };
      return;
    }
    const room = this.streamedRoom();
    const step = Math.floor(room.length / sizes.packedSlice) * loadAddon().sliceOutputs;
    for (let firstOutput = 0; firstOutput < vocabulary; firstOutput += step) {
      const outputs = Math.min(step, vocabulary - firstOutput);
      yield { matrix: await this.packOutputs(firstOutput, outputs, room), firstOutput };
    }
  }

  /** Packs `count` outputs of the output matrix, from `start` on, as a matrix of their own. */
  private async packOutputs(start: number, count: number, room: Uint8Array): Promise<PackedMatrix> {
    const layout = this.checkpoint.unembedding();
    const [matrix] = this.place([{ ...layout, outputs: count }], room);
    const bytes = this.checkpoint.outputBytes(layout);
    const staging = await this.freeStaging();
    const outputs = Math.floor(staging.length / bytes / this.slabStep) * this.slabStep;
    for (let first = 0; first < count; first += outputs) {
      const values = staging.subarray(0, Math.min(outputs, count - first) * bytes);
      const slab = await this.checkpoint.readSlab(layout, start + first, values);
      await this.engine.pack({ matrix, ...slab, firstOutput: first });
    }
    return matrix;
  }

  private streamedRoom(): Uint8Array {
    this.streamed ??= this.arena.bytes(Math.max(this.sizes.packedBlock, this.sizes.packedSlice));
    return this.streamed;
  }

  private async loadBlock(layer: number): Promise<Block> {
    const room = this.resident.roomForBlock(layer, this.sizes.packedBlock);
    if (!room) return this.packBlock(layer, this.streamedRoom());
    const block = await this.packBlock(layer, room);
    this.resident.blocks.set(layer, block);
    return block;
  }

  private async packBlock(layer: number, room: Uint8Array): Promise<Block> {
    const [qkv, attentionOut, mlpIn, mlpOut] = this.place(this.matricesOf(layer), room);
    const matrices = { qkv, attentionOut, mlpIn, mlpOut };
    const { checkpoint } = this;
    const { heads, kvHeads, headWidth, blocks } = checkpoint.architecture;
    const { attentionNorm: stored, ...norms } = checkpoint.readBlockNorms(layer);
    const balanced = stored && this.precision !== "f32" ? balance(stored) : undefined;
    const { slabs } = await this.startPrefetch(layer);
    for (const [index, ofMatrix] of (await slabs).entries()) {
      const name = BLOCK_MATRICES[index];
      const inputScales = name === "qkv" ? balanced?.inputScales : undefined;
      for (const slab of ofMatrix) {
        await this.engine.pack({ matrix: matrices[name], ...slab, inputScales });
      }
    }
    return {
      ...matrices,
      settings: { heads, kvHeads, headWidth, ...blocks[layer] },
      attentionNorm: balanced?.norm ?? stored,
      ...norms,
    };
  }

  private async startPrefetch(layer: number): Promise<{ slabs: Promise<Slab[][]> }> {
    if (this.prefetch?.layer === layer) return this.prefetch;
    const slabs = this.readBlock(layer, await this.freeStaging());
    slabs.catch(() => {}); // A failure is reported when the block is needed.
    this.prefetch = { layer, slabs };
    return this.prefetch;
  }

  /** [matrix, slab] */
  private async readBlock(layer: number, staging: Uint8Array): Promise<Slab[][]> {
    const slabs: Slab[][] = [];
    let start = 0;
    for (const matrix of this.matricesOf(layer)) {
      slabs.push(await this.checkpoint.readMatrix(matrix, staging.subarray(start)));
      start += this.checkpoint.matrixBytes(matrix);
    }
    return slabs;
  }

  /** Call it before the arena is released. */
  async finishPrefetch(): Promise<void> {
    await this.prefetch?.slabs.catch(() => {});
    this.prefetch = undefined;
  }

  private async freeStaging(): Promise<Uint8Array> {
    await this.finishPrefetch();
    const smallestSlab = 4 * this.slabStep * this.checkpoint.architecture.width;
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

/**
 * Moves the square root of each feature's gain out of a norm and into the matrix that reads it. The
 * product is the same, but a few large gains no longer coarsen the rounding of a whole row. Before
 * attention, that halves the error of Pythia's late blocks. Before an MLP it does not help.
 */
function balance({ gain, bias, ...rest }: Norm): { norm: Norm; inputScales: Float32Array } {
  const inputScales = gain.map((value, i) => Math.sqrt(Math.hypot(value, bias?.[i] ?? 0)));
  const divided = (values: Float32Array): Float32Array =>
    values.map((value, i) => value / (inputScales[i] || 1));
  return { norm: { ...rest, gain: divided(gain), bias: bias && divided(bias) }, inputScales };
}
