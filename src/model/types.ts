import type { Family, Precision } from "../native/addon.js";
import type {
  CaptureOptions,
  EncodeOptions,
  ExtractOptions,
  GenerateOptions,
  InspectOptions,
  LogitOptions,
  Readout,
  RunOptions,
} from "./options.js";

export type * from "./options.js";
export type { Precision };

/** `final_norm` is the last block's output after the model's closing norm. It has one layer. */
export type Site = "resid_pre" | "resid_mid" | "resid_post" | "attn_out" | "mlp_out" | "final_norm";

/** Which token is read. An index counts from the first token fed, or from the end if negative. */
export type Position = "last" | "last-word" | "mean" | number;

/**
 * A prompt's id names it in errors. A bare string is named by its place in the list. What the
 * model's own `encodePrompts` returned is not tokenized again.
 */
export type Prompt = string | { id: string; text: string } | EncodedPrompt;

/** What a model is and how it is being read. Plain data. */
export interface ModelInfo {
  name: string;
  /** A sha256 of the weights' content and the architecture, the same under any name. */
  identity: string;
  /** A sha256 of all that decides a text's tokens. Some stored files lack it, and the next. */
  tokenizer?: string;
  /** A sha256 of the chat template, if it is in use. */
  template?: string;
  family: Family;
  layers: number;
  width: number;
  heads: number;
  /** The most tokens in a prompt and its continuation. */
  context: number;
  precision: Precision;
  bos: boolean;
  chat: boolean;
  system?: string;
  controlTokens: boolean;
}

/** One or more tokens that together spell whole characters. */
export interface TokenView {
  text: string;
  /** The tokens are those from `start` up to, but not including, `end`. */
  start: number;
  end: number;
}

/** A prompt as the model sees it. */
export interface EncodedPrompt {
  id: string;
  /** As it was given, without the suffix. */
  text: string;
  tokens: number[];
  /** The user's own text is `tokens.slice(textStart, textEnd)`. */
  textStart: number;
  textEnd: number;
}

export interface Tokenizer {
  /** The tokens of this text alone: no start token and no template. */
  encode(text: string): number[];
  /** Control tokens are left out. */
  decode(tokens: readonly number[]): string;
  /** Joins byte fragments into whole characters. Control tokens are spelled out. */
  view(tokens: readonly number[]): TokenView[];
  /** With the start token or chat template. Refuses a prompt that is empty or too long. */
  encodePrompts(prompts: readonly Prompt[], options?: EncodeOptions): EncodedPrompt[];
  /** What in these prompts may be read otherwise than the user means, such as a control token. */
  warnings(prompts: readonly Prompt[]): string[];
}

export interface Residuals extends Omit<Readout, "layer"> {
  /** [prompt, layer, width] */
  values: Float32Array;
  shape: [prompts: number, layers: number, width: number];
  layers: number[];
}

/** Consecutive tokens of one prompt, at one layer. */
export interface Residual {
  layer: number;
  /** The prompt's place in the list. */
  prompt: number;
  /** The index of the first token in `values`. Zero for a mean. */
  token: number;
  /** [token, width] */
  values: Float32Array;
}

/** One batch's time in one block. */
export interface BlockTiming {
  layer: number;
  /** The batch's tokens, with a shared prefix counted once. */
  tokens: number;
  /** The multiplies and additions in its matrix products. */
  operations: number;
  milliseconds: number;
}

export interface RunResult {
  /** One for each position. */
  residuals: Residuals[];
  continuations: string[];
  /** [prompt, next token] */
  logProbabilities: Float32Array;
  /** [prompt][token]: log P(token | the tokens before it), and 0 for the first token. */
  tokenLogProbabilities: Float32Array[];
}

/** What one block did at one token of one prompt. */
export interface BlockView {
  layer: number;
  prompt: number;
  /** The index of the token. */
  token: number;
  /** [width]: the stream before and after the block, and what attention and the MLP added. */
  before: Float32Array;
  after: Float32Array;
  attentionOut: Float32Array;
  mlpOut: Float32Array;
  /** [head, head width]: each head's result, before the output projection. */
  heads: Float32Array;
  /** [head, token + 1]: each head's attention to this token and those before it. */
  pattern: Float32Array;
  /** [token + 1, head width]: the values that a head mixes. Call it before `onBlock` returns. */
  valuesOf(head: number): Float32Array;
}

/** The matrix through which a block's heads write to the stream. */
export interface HeadWeights {
  /** [width, head, head width] */
  weights: Float32Array;
  /** [width] */
  bias: Float32Array;
}

export interface Model {
  readonly info: ModelInfo;
  readonly tokenizer: Tokenizer;
  /** What it runs on. */
  readonly engine: { kernels: string; threads: number };
  run(prompts: readonly Prompt[], options: RunOptions): Promise<RunResult>;
  extract(prompts: readonly Prompt[], options?: ExtractOptions): Promise<Residuals>;
  capture(prompts: readonly Prompt[], options: CaptureOptions): Promise<void>;
  generate(prompts: readonly Prompt[], options?: GenerateOptions): Promise<string[]>;
  /** Looks inside each block at one token. Copies of a prompt share all the tokens before it. */
  inspect(prompts: readonly Prompt[], options: InspectOptions): Promise<void>;
  headWeights(layer: number): Promise<HeadWeights>;
  /** [token, width]: rows of the input embedding, without positions. */
  embeddings(tokens: readonly number[]): Promise<Float32Array>;
  /** The logit lens: [vector, width] through the final norm and the output matrix. */
  logits(vectors: Float32Array, options?: LogitOptions): Promise<Float32Array[]>;
  /** The same architecture and tokenizer with untrained weights. Dispose of it separately. */
  withRandomWeights(seed: number): Model;
  /** Stops any work and frees the memory. */
  dispose(): void;
}
