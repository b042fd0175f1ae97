import { InputError } from "../errors.js";
import { toFloats } from "../formats/floats.js";
import type { Norm, PackRequest } from "../native/addon.js";
import {
  type Architecture,
  BLOCK_MATRICES,
  type Layout,
  type MatrixLayout,
  type MatrixPart,
  stacked,
} from "./architecture.js";
import { layoutOf } from "./families.js";
import { DTYPE_BYTES, type StoredTensor, type Tensors } from "./tensors.js";

/** Consecutive outputs of a canonical matrix, in the checkpoint's own dtype. */
export type Slab = Required<Omit<PackRequest, "matrix" | "inputScales">>;

/** A model's tensors in one layout for every family. */
export class Checkpoint {
  readonly layout: Layout;

  constructor(
    readonly architecture: Architecture,
    readonly tensors: Tensors,
  ) {
    this.layout = layoutOf(architecture);
  }

  /** Checks the name, shape and dtype of every tensor that a pass through the blocks reads. */
  verify(): void {
    const { layers, width, vocabulary, context } = this.architecture;
    const { embedding, positions, finalNorm } = this.layout;
    this.tensors.get(`${embedding}.weight`, [vocabulary, width]);
    if (positions) this.tensors.get(`${positions}.weight`, [context, width]);
    const norms = [finalNorm];
    for (let layer = 0; layer < layers; layer++) {
      const block = this.layout.block(layer);
      norms.push(block.attentionNorm, block.mlpNorm);
      for (const name of BLOCK_MATRICES) {
        this.outputBytes(block[name]);
        for (const part of block[name].parts) this.bias(part.name, part.outputs);
      }
    }
    for (const name of norms) {
      this.tensors.get(`${name}.weight`, [width]);
      this.bias(name, width);
    }
  }

  /** The weights in one block's matrices, and in the one that makes queries, keys and values. */
  weightCounts(): { all: number; qkv: number } {
    const block = this.layout.block(0);
    const counts = BLOCK_MATRICES.map((name) => block[name].inputs * block[name].outputs);
    return { all: counts.reduce((a, b) => a + b), qkv: block.qkv.inputs * block.qkv.outputs };
  }

  unembedding(): MatrixLayout {
    const { width, vocabulary, tied } = this.architecture;
    const { embedding, unembedding: names } = this.layout;
    const own = names.find((name) => this.tensors.has(`${name}.weight`)) ?? names[0];
    return stacked(width, [tied ? embedding : own, vocabulary]);
  }

  /** The stored size of one output's weights. */
  outputBytes(matrix: MatrixLayout): number {
    const dtypes = new Set(matrix.parts.map((part) => this.weight(matrix, part).dtype));
    if (dtypes.size > 1) {
      const names = matrix.parts.map((part) => part.name).join(", ");
      throw new InputError(`The tensors ${names} must all have one dtype.`);
    }
    return matrix.inputs * DTYPE_BYTES[[...dtypes][0]];
  }

  /** Reads as many outputs as fill `values`. A transposed matrix must be read whole. */
  async readSlab(matrix: MatrixLayout, firstOutput: number, values: Uint8Array): Promise<Slab> {
    const bytes = this.outputBytes(matrix);
    const outputs = values.length / bytes;
    const bias = new Float32Array(outputs);
    let partStart = -firstOutput;
    for (const part of matrix.parts) {
      const start = Math.max(partStart, 0);
      const end = Math.min(partStart + part.count, outputs);
      const first = part.first + start - partStart;
      partStart += part.count;
      if (start >= end) continue;
      await this.weight(matrix, part).read(
        values.subarray(start * bytes, end * bytes),
        first * bytes,
      );
      const stored = this.bias(part.name, part.outputs);
      if (stored) bias.set(readFloats(stored, first, end - start), start);
    }
    const { dtype } = this.weight(matrix, matrix.parts[0]);
    return { values, dtype, transposed: matrix.transposed ?? false, firstOutput, outputs, bias };
  }

  /** Returns a function that gives one token's logit from the stored weights, without rounding. */
  exactLogits(): (normalized: Float32Array, token: number) => number {
    const matrix = this.unembedding();
    const [part] = matrix.parts;
    const weight = this.weight(matrix, part);
    const bias = this.bias(part.name, part.outputs);
    return (normalized, token) => {
      const row = readFloats(weight, token * matrix.inputs, matrix.inputs);
      let logit = bias ? readFloats(bias, token, 1)[0] : 0;
      for (let i = 0; i < row.length; i++) logit += row[i] * normalized[i];
      return logit;
    };
  }

  readNorm(name: string): Norm {
    const { width, epsilon, family } = this.architecture;
    const gain = readFloats(this.tensors.get(`${name}.weight`, [width]), 0, width);
    const bias = family === "llama" ? undefined : this.bias(name, width);
    return { gain, bias: bias && readFloats(bias, 0, width), epsilon };
  }

  /** Writes [token, width]. Only the rows in use are read, each once. */
  embed(tokens: Int32Array, positions: Int32Array, stream: Float32Array): void {
    const { width, vocabulary, context } = this.architecture;
    const embedding = this.tensors.get(`${this.layout.embedding}.weight`, [vocabulary, width]);
    const firstRows = new Map<number, number>();
    tokens.forEach((token, row) => {
      const earlier = firstRows.get(token);
      if (earlier !== undefined) {
        stream.copyWithin(row * width, earlier * width, (earlier + 1) * width);
        return;
      }
      stream.set(readFloats(embedding, token * width, width), row * width);
      firstRows.set(token, row);
    });
    if (!this.layout.positions) return;

    const lowest = positions.reduce((a, b) => Math.min(a, b));
    const count = positions.reduce((a, b) => Math.max(a, b)) + 1 - lowest;
    const stored = this.tensors.get(`${this.layout.positions}.weight`, [context, width]);
    const table = readFloats(stored, lowest * width, count * width);
    for (let row = 0; row < positions.length; row++) {
      const from = (positions[row] - lowest) * width;
      for (let i = 0; i < width; i++) stream[row * width + i] += table[from + i];
    }
  }

  private weight({ inputs, transposed }: MatrixLayout, part: MatrixPart): StoredTensor {
    const shape = transposed ? [inputs, part.outputs] : [part.outputs, inputs];
    return this.tensors.get(`${part.name}.weight`, shape);
  }

  private bias(name: string, length: number): StoredTensor | undefined {
    const exists = this.layout.needsBias(name) || this.tensors.has(`${name}.bias`);
    return exists ? this.tensors.get(`${name}.bias`, [length]) : undefined;
  }
}

function readFloats(tensor: StoredTensor, first: number, count: number): Float32Array {
  const size = DTYPE_BYTES[tensor.dtype];
  const bytes = new Uint8Array(count * size);
  tensor.readSync(bytes, first * size);
  return toFloats(bytes, tensor.dtype);
}
