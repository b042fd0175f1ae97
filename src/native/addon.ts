// The types of the C++ addon. native/binding/requests.h reads these requests.

export type Precision = "q16" | "q8" | "f32";
/** A key of `Addon.storedTypes`, such as "BF16" or "Q4_K". */
export type Dtype = string;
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
  /** Then a dot product x becomes softCap * tanh(x / softCap). */
  softCap?: number;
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

/** The norms that a block may have. */
export interface BlockNorms<Value = Norm> {
  /** Before each branch. */
  attentionNorm?: Value;
  mlpNorm?: Value;
  /** After each branch, before it is added to the stream. */
  attentionOutNorm?: Value;
  mlpOutNorm?: Value;
  /** Both or neither. Each is as wide as one head and applies to every head, or as wide as all. */
  queryNorm?: Value;
  keyNorm?: Value;
}

export interface Block extends BlockNorms {
  settings: HeadSizes & BlockSettings;
  /** All queries, then keys, then values. */
  qkv: PackedMatrix;
  attentionOut: PackedMatrix;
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
  /** The outputs before this one must have been packed already. */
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
  /** [row, width]: the input of `attentionOutNorm`, in a block that has one. */
  projected?: Float32Array;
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

/** A norm, a matrix, a soft cap, an activation and a log-softmax, in that order. Each is optional. */
export interface ProjectRequest {
  input: Float32Array;
  rows: number;
  width: number;
  norm?: Norm;
  matrix?: PackedMatrix;
  softCap?: number;
  activation?: Activation;
  logSoftmax?: boolean;
  output?: Float32Array;
  /** [row, `Addon.topK`]: the indices of the largest outputs, in order. All -1 if an output is not finite. */
  largest?: Int32Array;
  /** The outputs at those indices. */
  largestValues?: Float32Array;
  /** Writes only the log-softmax of chosen outputs, after the norm, the matrix and the soft cap. */
  picks?: Picks;
}

/** The matrix may come in parts, in order, each of which starts at a whole slice. */
export interface Picks {
  /** Row r's picks are `outputs[starts[r]]` up to `outputs[starts[r + 1]]`. */
  starts: Int32Array;
  outputs: Int32Array;
  /** [pick], complete after the last part. */
  logProbabilities: Float32Array;
  /** [row, slice of the whole matrix, 2], kept from part to part. */
  sums: Float32Array;
  /** This part's first output, and the whole matrix's outputs. */
  firstOutput: number;
  allOutputs: number;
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
  /** Logits are summed in slices of this many outputs. */
  sliceOutputs: number;
  /** The most rows that go through a block at once. */
  chunkRows: number;
  /** The types that weights may be stored in. A row is a whole number of blocks. */
  storedTypes: Record<Dtype, { blockValues: number; blockBytes: number }>;
  /** Fills `output`. */
  toFloats(request: { values: Uint8Array; dtype: Dtype; output: Float32Array }): void;
  Engine: new (options: { level: string; threads: number }) => Engine;
  /** Asks the system to back a large new buffer with huge pages. */
  prepare(buffer: ArrayBufferLike): void;
  /** Frees a buffer at once. No call may be using it. */
  release(buffer: ArrayBufferLike): void;
}
