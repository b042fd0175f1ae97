import type { BlockSettings } from "../native/addon.js";

/** The sizes and settings of a model, in one vocabulary for every family. */
export interface Architecture extends BlockSettings {
  layers: number;
  width: number;
  /** The width inside the MLP. */
  hidden: number;
  vocabulary: number;
  context: number;
  epsilon: number;
  rotaryBase: number;
  /** The embedding and the output matrix are one, unless both are stored. */
  tied: boolean;
  /** The matrices to which the config gives a bias. */
  biased: BlockMatrix[];
}

/** Consecutive outputs of one stored matrix, whose tensors are `name.weight` and `name.bias`. */
export interface MatrixPart {
  name: string;
  /** How many outputs the stored matrix has in all. */
  outputs: number;
  first: number;
  count: number;
}

/** Where a canonical matrix's outputs are stored. */
export interface MatrixLayout {
  inputs: number;
  outputs: number;
  parts: MatrixPart[];
  /** Stored as [input, output]. Such a matrix has one part. */
  transposed?: boolean;
}

export const ATTENTION_MATRICES = ["qkv", "attentionOut"] as const;
export const MLP_MATRICES = ["mlpIn", "mlpOut"] as const;
export const BLOCK_MATRICES = [...ATTENTION_MATRICES, ...MLP_MATRICES] as const;
export type BlockMatrix = (typeof BLOCK_MATRICES)[number];

/** Norms and embeddings are named like matrices, without `.weight`. */
export interface BlockLayout extends Record<BlockMatrix, MatrixLayout> {
  attentionNorm: string;
  mlpNorm: string;
}

export interface Layout {
  /** What some checkpoints put before every name but the output matrix's. */
  prefix: string;
  embedding: string;
  positions?: string;
  block(layer: number): BlockLayout;
  finalNorm: string;
  /** The names that the output matrix may have. */
  unembedding: string[];
  /** Whether this matrix or norm must have its bias stored. Any other that is missing is zero. */
  needsBias(name: string): boolean;
}

/** Whole stored matrices, one after another. */
export function stacked(
  inputs: number,
  ...matrices: [name: string, outputs: number][]
): MatrixLayout {
  const parts = matrices.map(([name, outputs]) => ({ name, outputs, first: 0, count: outputs }));
  return { inputs, outputs: parts.reduce((sum, part) => sum + part.count, 0), parts };
}
