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
  /** The output matrix is the embedding. */
  tied: boolean;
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

export const BLOCK_MATRICES = ["qkv", "attentionOut", "mlpIn", "mlpOut"] as const;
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
  /** The names that an untied output matrix may have. */
  unembedding: string[];
  /** Whether this matrix or norm must have a bias. Any other may have one. */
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
