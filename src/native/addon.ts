// The types of the C++ addon. native/binding/requests.h reads these requests.

export type Precision = "q16" | "q8" | "f32";
export type Dtype = "F32" | "F16" | "BF16";
export type NormKind = "layer" | "rms";
export type Activation = "gelu-tanh" | "gelu-erf" | "silu";

export interface MatrixShape {
  precision: Precision;
  inputs: number;
  outputs: number;
}

/** A matrix and its bias, in the layout of the engine that packed them. */
export interface PackedMatrix extends MatrixShape {
  packed: Uint8Array;
}

export interface Norm {
  kind: NormKind;
  gain: Float32Array;
  bias?: Float32Array;
  epsilon: number;
}

export interface HeadSizes {
  heads: number;
  /** Fewer than `heads` for grouped-query attention. */
  kvHeads: number;
  headWidth: number;
}

/** What a block computes. native/blocks/block.cpp has the equation. */
export interface BlockSettings {
  /** Multiplies each dot product of a query and a key. Default: 1 / sqrt(headWidth). */
  attentionScale?: number;
  /** A token attends to this many tokens, counting itself. Default: all. */
  window?: number;
  /** How many of each head's features are rotated by position. */
  rotary: { width: number };
  activation: Activation;
  /** The activation multiplies a second set of values, as in SwiGLU. */
  gated: boolean;
  /** Attention and the MLP both read the block's input. */
  parallel: boolean;
}

export interface Block {
  settings: HeadSizes & BlockSettings;
  attentionNorm: Norm;
  /** All queries, then keys, then values. */
  qkv: PackedMatrix;
  attentionOut: PackedMatrix;
  mlpNorm: Norm;
  /** When gated, the gates and then the values. */
  mlpIn: PackedMatrix;
  mlpOut: PackedMatrix;
}

export interface PackRequest {
  matrix: PackedMatrix;
  /** [output, input], or [input, output] when transposed. */
  values: Uint8Array;
  dtype: Dtype;
  transposed: boolean;
  /** A multiple of `Addon.qBlockSize`. */
  firstOutput: number;
  outputs: number;
  bias?: Float32Array;
  /** [input]: factors for the weights. */
  inputScales?: Float32Array;
}

/** Arrays that a step fills with what the block computes on the way. */
export interface Taps {
  /** [row, width] */
  attentionOut?: Float32Array;
  residualMid?: Float32Array;
  mlpOut?: Float32Array;
  /** [row, head, head width], before the output projection. */
  heads?: Float32Array;
  /** [row, head, token], for any number of tokens that the longest path fits in. Pass zeros. */
  pattern?: Float32Array;
}

export interface TapsAndEdits extends Taps {
  /** [row, head, head width]: heads become `heads * headScale + headShift`. */
  headScale?: Float32Array;
  headShift?: Float32Array;
}

export interface Step extends TapsAndEdits {
  /** Store keys and values, and leave the stream as it is. */
  kvOnly?: boolean;
  /** [row]: each token's place in the prefix tree, parents before children. */
  slots: Int32Array;
  /** [row, width], replaced by the block's output. */
  stream: Float32Array;
  /** [slot]: an earlier slot, or -1 for a first token. */
  parents: Int32Array;
  /** [2, kv head, slot, head width] */
  kvCache: Float32Array;
  /** [position, rotary width]: cosines, then sines. */
  rotations: Float32Array;
}

/** A norm, a matrix, an activation and a log-softmax, in that order. Each is optional. */
export interface ProjectRequest {
  input: Float32Array;
  rows: number;
  width: number;
  norm?: Norm;
  matrix?: PackedMatrix;
  activation?: Activation;
  logSoftmax?: boolean;
  output?: Float32Array;
  /** [row, `Addon.topK`]: the indices of the largest outputs, in order. All -1 if an output is not finite. */
  largest?: Int32Array;
  /**
   * Writes only the log-softmax of chosen outputs, after the norm and the matrix. Row r's are
   * `outputs[starts[r]]` up to `outputs[starts[r + 1]]`.
   */
  picks?: { starts: Int32Array; outputs: Int32Array; logProbabilities: Float32Array };
}

/** Threads that run one call at a time. A call's arrays must be left alone until it settles. */
export interface Engine {
  packedBytes(shape: MatrixShape): number;
  pack(request: PackRequest): Promise<void>;
  forward(block: Block, step: Step): Promise<void>;
  project(request: ProjectRequest): Promise<void>;
  /** Makes the running call reject soon. */
  cancel(): void;
  dispose(): void;
}

export interface Addon {
  /** The kernels that this CPU can run, fastest first. */
  levels: string[];
  /** Weights are packed in blocks of this many values. */
  qBlockSize: number;
  topK: number;
  /** The most rows that go through a block at once. */
  chunkRows: number;
  Engine: new (options: { level: string; threads: number }) => Engine;
  /** Asks the system to back a large new buffer with huge pages. */
  prepare(buffer: ArrayBufferLike): void;
  /** Frees a buffer at once. No call may be using it. */
  release(buffer: ArrayBufferLike): void;
}
