import type { BlockNorms, BlockSettings, HeadSizes, NormKind } from "../native/addon.js";
import type { Config } from "./config.js";
import type { Rotary } from "./rotary.js";

/** All that residprobe knows about one family of models. families/index.ts lists them. */
export interface Family {
  /** `ModelInfo.family`. It is part of a model's identity, so it must never change. */
  name: string;
  /** Stands for `name` in a model's identity. */
  identityName?: string;
  /** The values of `model_type` in config.json. */
  modelTypes: string[];
  /** `general.architecture` in llama.cpp. */
  llamaCppName: string;
  /** Prompts get a start token by default, even though the tokenizer adds none. */
  addsBos?: boolean;
  /** Refuses any setting that is not implemented. */
  readConfig(config: Config): FamilySettings;
  layout(architecture: Architecture): Layout;
}

export type FamilySettings = ModelSettings & { block(layer: number): BlockSpec };

/** One block's settings. A new one must be optional: model/identity.ts says why. */
export interface BlockSpec extends BlockSettings {
  /** The kind of all its norms. The layout says which it has. */
  norm: NormKind;
  rotary: Rotary;
}

/** The sizes and settings of a model, in the same words for every family. */
export interface Architecture extends ModelSettings {
  family: string;
  /** [layer] */
  blocks: BlockSpec[];
  /** Set for a GGUF file, which has other tensors than the family's layout names. */
  gguf?: { fusesQkv: boolean };
}

interface ModelSettings extends HeadSizes {
  layers: number;
  width: number;
  /** The width inside the MLP. */
  hidden: number;
  vocabulary: number;
  context: number;
  epsilon: number;
  /** Multiplies the rows of the embedding, but not those of a tied output matrix. */
  embeddingScale?: number;
  finalNorm: NormKind;
  /** A logit x becomes logitCap * tanh(x / logitCap). */
  logitCap?: number;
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

/** Where the outputs of one of the engine's matrices are stored. */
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

/** As with matrices, the names of norms and embeddings leave out `.weight`. */
export interface BlockLayout extends Record<BlockMatrix, MatrixLayout>, BlockNorms<string> {
  /** The norms of queries and keys span all heads. Otherwise they apply to each head. */
  normsHeadsTogether?: boolean;
}

/** The names and shapes of a family's tensors. */
export interface Layout {
  /** What checkpoints may put before a name. */
  prefixes: string[];
  embedding: string;
  positions?: string;
  block(layer: number): BlockLayout;
  finalNorm: string;
  /** The names that the output matrix may have. */
  unembedding: string[];
  /** A norm's gain is 1 plus its stored weight. */
  storesGainsLessOne?: boolean;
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
