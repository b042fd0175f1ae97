import type { BlockNorms, Norm, NormKind, PackRequest } from "../native/addon.js";
import {
  type Architecture,
  BLOCK_MATRICES,
  type Layout,
  type MatrixLayout,
  type MatrixPart,
  stacked,
} from "./architecture.js";
import { storedBytes } from "./dtypes.js";
import { familyOf } from "./families/index.js";
import { ggufLayout } from "./gguf/layout.js";
import { readFloats, type StoredTensor, type Tensors } from "./tensors.js";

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
    const original = familyOf(architecture).layout(architecture);
    this.layout = architecture.gguf ? ggufLayout(architecture, original) : original;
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
    const norms = [{ name: finalNorm, width }];
    for (let layer = 0; layer < layers; layer++) {
      const block = this.layout.block(layer);
      norms.push(...this.normsOf(layer));
      for (const name of BLOCK_MATRICES) {
        this.matrixBytes(block[name]);
        for (const part of block[name].parts) this.bias(part.name, part.outputs);
      }
    }
    for (const { name, width } of norms) {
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

  /** The stored size of a matrix's weights. */
  matrixBytes(matrix: MatrixLayout): number {
    return this.byDtype(matrix).reduce((sum, run) => sum + run.outputs * this.outputBytes(run), 0);
  }

  /** The stored size of one output's weights, in a matrix of one dtype. */
  outputBytes(matrix: MatrixLayout): number {
    return storedBytes(this.weight(matrix, matrix.parts[0]).dtype, matrix.inputs);
  }

  /** Reads a whole matrix into `room`: one slab for each run of parts that have the same dtype. */
  async readMatrix(matrix: MatrixLayout, room: Uint8Array): Promise<Slab[]> {
    const slabs: Slab[] = [];
    let [start, firstOutput] = [0, 0];
    for (const run of this.byDtype(matrix)) {
      const values = room.subarray(start, start + run.outputs * this.outputBytes(run));
      slabs.push({ ...(await this.readSlab(run, 0, values)), firstOutput });
      start += values.length;
      firstOutput += run.outputs;
    }
    return slabs;
  }

  /** Fills `values` with outputs of a matrix of one dtype. A transposed one must be read whole. */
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

  readBlockNorms(layer: number): BlockNorms {
    const kind = this.architecture.blocks[layer].norm;
    return Object.fromEntries(
      this.normsOf(layer).map(({ role, name, width }) => [role, this.readNorm(name, kind, width)]),
    );
  }

  readNorm(name: string, kind: NormKind, width = this.architecture.width): Norm {
    const { epsilon } = this.architecture;
    const stored = readFloats(this.tensors.get(`${name}.weight`, [width]), 0, width);
    const lacksOne = this.layout.storesGainsLessOne && !this.tensors.hasWholeGains;
    const gain = lacksOne ? stored.map((weight) => 1 + weight) : stored;
    // As in transformers, an RMS norm ignores any bias that is stored.
    const bias = kind === "layer" ? this.bias(name, width) : undefined;
    return { kind, gain, bias: bias && readFloats(bias, 0, width), epsilon };
  }

  /** Writes [token, width]. Only the rows in use are read, each once. */
  embedTokens(tokens: Int32Array, stream: Float32Array): void {
    const { width, vocabulary, embeddingScale } = this.architecture;
    const embedding = this.tensors.get(`${this.embedding}.weight`, [vocabulary, width]);
    const firstRows = new Map<number, number>();
    tokens.forEach((token, row) => {
      const earlier = firstRows.get(token);
      if (earlier !== undefined) {
        stream.copyWithin(row * width, earlier * width, (earlier + 1) * width);
        return;
      }
      const values = readFloats(embedding, token * width, width);
      const scaled = embeddingScale && values.map((value) => value * Math.fround(embeddingScale));
      stream.set(scaled || values, row * width);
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

  /** The norms that a block has. */
  private normsOf(layer: number): { role: keyof BlockNorms; name: string; width: number }[] {
    const { width, heads, kvHeads, headWidth } = this.architecture;
    const block = this.layout.block(layer);
    const widths: Required<BlockNorms<number>> = {
      attentionNorm: width,
      mlpNorm: width,
      attentionOutNorm: width,
      mlpOutNorm: width,
      queryNorm: (block.normsHeadsTogether ? heads : 1) * headWidth,
      keyNorm: (block.normsHeadsTogether ? kvHeads : 1) * headWidth,
    };
    return (Object.keys(widths) as (keyof BlockNorms)[]).flatMap((role) => {
      const name = block[role];
      return name ? [{ role, name, width: widths[role] }] : [];
    });
  }

  private byDtype(matrix: MatrixLayout): MatrixLayout[] {
    const runs: MatrixLayout[] = [];
    let previous: string | undefined;
    for (const part of matrix.parts) {
      const { dtype } = this.weight(matrix, part);
      if (dtype !== previous) runs.push({ ...matrix, outputs: 0, parts: [] });
      previous = dtype;
      const run = runs[runs.length - 1];
      run.outputs += part.count;
      run.parts.push(part);
    }
    return runs;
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
