import type { Matrix } from "./matrix.js";

export type Precision = "q16" | "q8" | "f32";
export type Dtype = "F32" | "F16" | "BF16";
export type Family = "gpt2" | "gpt-neox" | "llama";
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

/** A layer norm, or without a bias an RMS norm. */
export interface Norm {
  gain: Float32Array;
  bias?: Float32Array;
  epsilon: number;
}

export interface BlockSettings {
  family: Family;
  heads: number;
  keyHeads: number;
  headWidth: number;
  /** How many of each head's features turn with position. */
  rotaryWidth: number;
  activation: Activation;
  /** Attention and the MLP both read the block's input. */
  parallel: boolean;
}

export interface Block {
  settings: BlockSettings;
  attentionNorm: Norm;
  /** All queries, then keys, then values. */
  qkv: PackedMatrix;
  attentionOut: PackedMatrix;
  mlpNorm: Norm;
  /** For Llama, the gate and then the values. */
  mlpIn: PackedMatrix;
  mlpOut: PackedMatrix;
}

export interface PackRequest {
  matrix: PackedMatrix;
  /** [output, input], or [input, output] when transposed. */
  values: Uint8Array;
  dtype: Dtype;
  transposed: boolean;
  /** A multiple of 32. */
  firstOutput: number;
  outputs: number;
  bias?: Float32Array;
  /** [input]: factors for the weights. */
  inputScales?: Float32Array;
}

/** What a step may do besides advancing the stream. The first five are written by it. */
export interface StepExtras {
  /** [row, width] */
  attentionOut?: Float32Array;
  residualMid?: Float32Array;
  mlpOut?: Float32Array;
  /** [row, head, head width], before the output projection. */
  heads?: Float32Array;
  /** [row, head, patternWidth] */
  pattern?: Float32Array;
  patternWidth?: number;
  /** Heads become `heads * headScale + headShift`. */
  headScale?: Float32Array;
  headShift?: Float32Array;
  /** Store keys and values, and leave the stream as it is. */
  keysOnly?: boolean;
}

export interface Step extends StepExtras {
  /** [row]: each token's place in the prefix tree, parents before children. */
  slots: Int32Array;
  /** [row, width], replaced by the block's output. */
  stream: Float32Array;
  /** [slot]: an earlier slot, or -1 for a first token. */
  parents: Int32Array;
  /** [2, key head, slot, head width] */
  keysAndValues: Float32Array;
  /** [position, rotaryWidth]: cosines, then sines. */
  rotations: Float32Array;
}

/** A norm, a matrix, an activation and a log-softmax in that order, each of which may be left out. */
export interface ProjectRequest {
  input: Float32Array;
  rows: number;
  width: number;
  norm?: Norm;
  matrix?: PackedMatrix;
  activation?: Activation;
  logSoftmax?: boolean;
  output?: Float32Array;
  /** [row, 3]: the indices of the largest outputs, in order. All -1 if an output is not finite. */
  largest?: Int32Array;
  /**
   * Writes only the log-softmax of chosen outputs, after the norm and the matrix. Row r's are
   * `outputs[starts[r]]` up to `outputs[starts[r + 1]]`.
   */
  picks?: { starts: Int32Array; outputs: Int32Array; logProbabilities: Float32Array };
}

/** Threads that run one job at a time. A job's arrays must be left alone until it settles. */
export interface Engine {
  packedBytes(shape: MatrixShape): number;
  pack(request: PackRequest): Promise<void>;
  forward(block: Block, step: Step): Promise<void>;
  project(request: ProjectRequest): Promise<void>;
  addProduct(sum: Matrix, left: Matrix, right: Matrix, factor: number): void;
  /** Makes the running job reject soon. */
  cancel(): void;
  dispose(): void;
}

export interface Addon {
  /** The kernels that this CPU can run, fastest first. */
  levels: string[];
  Engine: new (options: { level: string; threads: number }) => Engine;
  /** Readies a large new buffer for heavy use. */
  prepare(buffer: ArrayBufferLike): void;
  /** Frees a buffer at once. No job may be using it. */
  release(buffer: ArrayBufferLike): void;
}
