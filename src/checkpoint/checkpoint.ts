import { InputError } from "../errors.js";
import { toFloats } from "../formats/floats.js";
import type { Norm, NormKind, PackRequest } from "../native/addon.js";
import {
  type Architecture,
  BLOCK_MATRICES,
  type Layout,
  type MatrixLayout,
  type MatrixPart,
  stacked,
} from "./architecture.js";
import { familyOf } from "./families/index.js";
import { DTYPE_BYTES, type StoredTensor, type Tensors } from "./tensors.js";

/** Consecutive outputs of one of the engine's matrices, in the checkpoint's own dtype. */
export type Slab = Required<Omit<PackRequest, "matrix" | "inputScales">>;

/** A model's tensors in one layout for every family. */
export class Checkpoint {
  readonly layout: Layout;
  /** The names under which the embedding and the output matrix are stored. */
  private readonly embedding: string;
  private readonly output: string;
  /** The blocks' matrices that have no bias, according to the config. */
  private readonly unbiased = new Map<string, MatrixPart>();

  constructor(
    readonly architecture: Architecture,
    readonly tensors: Tensors,
  ) {
    this.layout = familyOf(architecture).layout(architecture);
    const { embedding, unembedding } = this.layout;
    const stored = (...names: string[]) =>
      names.find((name) => tensors.has(`${name}.weight`)) ?? names[0];
    // As in transformers, either of a tied pair stands in for the other only when that is missing.
    this.embedding = architecture.tied ? stored(embedding, ...unembedding) : embedding;
    const own = stored(...unembedding);
    this.output = architecture.tied && !tensors.has(`${own}.weight`) ? embedding : own;
    const kinds = BLOCK_MATRICES.filter((kind) => !architecture.biased.includes(kind));
    for (let layer = 0; layer < architecture.layers; layer++) {
      const block = this.layout.block(layer);
      for (const part of kinds.flatMap((kind) => block[kind].parts)) {
        this.unbiased.set(part.name, part);
      }
    }
  }

  /** Checks the name, shape and dtype of every tensor that a pass through the blocks reads. */
  verify(): void {
    const { layers, width, vocabulary, context } = this.architecture;
    const { positions, finalNorm } = this.layout;
    this.tensors.get(`${this.embedding}.weight`, [vocabulary, width]);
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

  unembedding(): MatrixLayout {
    const { width, vocabulary } = this.architecture;
    return stacked(width, [this.output, vocabulary]);
  }

  /** Biases that are stored and not zero, but that the config says the model does not have. */
  unusedBiases(): string[] {
    const isStray = ({ name, outputs }: MatrixPart): boolean =>
      this.tensors.has(`${name}.bias`) &&
      readFloats(this.tensors.get(`${name}.bias`, [outputs]), 0, outputs).some((x) => x !== 0);
    return [...this.unbiased.values()].filter(isStray).map(({ name }) => `${name}.bias`);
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
    return (normalized, token) => {
      const row = readFloats(weight, token * matrix.inputs, matrix.inputs);
      let logit = 0;
      for (let i = 0; i < row.length; i++) logit += row[i] * normalized[i];
      return logit;
    };
  }

  readNorm(name: string, kind: NormKind): Norm {
    const { width, epsilon } = this.architecture;
    const gain = readFloats(this.tensors.get(`${name}.weight`, [width]), 0, width);
    // As in transformers, an RMS norm ignores any bias that is stored.
    const bias = kind === "layer" ? this.bias(name, width) : undefined;
    return { kind, gain, bias: bias && readFloats(bias, 0, width), epsilon };
  }

  /** Writes [token, width]. Only the rows in use are read, each once. */
  embedTokens(tokens: Int32Array, stream: Float32Array): void {
    const { width, vocabulary } = this.architecture;
    const embedding = this.tensors.get(`${this.embedding}.weight`, [vocabulary, width]);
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
  }

  /** Writes the stream that enters the first block: each token's embedding, plus its position's. */
  embed(tokens: Int32Array, positions: Int32Array, stream: Float32Array): void {
    this.embedTokens(tokens, stream);
    if (!this.layout.positions) return;

    const { width, context } = this.architecture;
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
    if (name === this.output || this.unbiased.has(name)) return undefined;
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
