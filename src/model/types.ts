import type { Family, Precision } from "../native/addon.js";
import type { Task } from "../task.js";

export type { Precision };

/** `final_norm` is the last block's output after the model's closing norm. It has one layer. */
export type Site = "resid_pre" | "resid_mid" | "resid_post" | "attn_out" | "mlp_out" | "final_norm";

/** Which token is read. An index counts from the first token fed, or from the end if negative. */
export type Position = "last" | "last-word" | "mean" | number;

/** A prompt's id names it in errors. A bare string is named by its place in the list. */
export type Prompt = string | { id: string; text: string };

/** How text becomes tokens. */
export interface TextOptions {
  /** Put a start token first. Default: yes for GPT-2, no for Pythia. */
  bos?: boolean;
  /** Use the model's chat template. Default: yes when it has one. */
  chat?: boolean;
  system?: string;
  /** Read a literal `<|endoftext|>` in a prompt as the control token, and not as text. */
  controlTokens?: boolean;
}

export interface ModelOptions extends TextOptions, Task {
  precision?: Precision;
  threads?: number;
  /** The most memory to use, in bytes. The default follows the machine's free memory. */
  maxMemory?: number;
  /** Keep blocks in memory between calls when they fit. Default: true. */
  keepWeights?: boolean;
  /** Read and write stored residuals and continuations. Default: true. */
  cache?: boolean;
}

/** What a model is and how it is being read. Plain data. */
export interface ModelInfo {
  name: string;
  /** A sha256 of the weights' content and the architecture, the same under any name. */
  identity: string;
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
}

export interface EncodeOptions {
  /** Wording put after each prompt's text. It does not count as the user's own text. */
  suffix?: string;
  /** Room to leave for a continuation. */
  newTokens?: number;
}

export interface Residuals {
  /** [prompt, layer, width] */
  values: Float32Array;
  shape: [prompts: number, layers: number, width: number];
  layers: number[];
  site: Site;
  position: Position;
  center: boolean;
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

/** Changes the residual stream between two blocks. */
export interface Hook {
  /** `edit` is called after each of these blocks. */
  layers: readonly number[];
  /** Every token, or those from each prompt's last one on. Generated tokens count in both. */
  tokens: "all" | "last";
  /** Write into `values`. */
  edit(residual: Residual): void;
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

export interface ReadOptions extends Task {
  /** Default: all. */
  layers?: readonly number[];
  /** Default: `resid_post`. TransformerLens's spellings work too. */
  site?: Site | (string & {});
  /** Subtract each vector's own mean. */
  center?: boolean;
  suffix?: string;
  hook?: Hook;
}

export interface ExtractOptions extends ReadOptions {
  /** Default: `last`. */
  position?: Position;
}

export interface CaptureOptions extends ReadOptions {
  /** Default: `last`. */
  position?: Position | "all";
  /** Use stored results too. Default: false, since every token's residuals take much room. */
  cache?: boolean;
  /** Called as each layer finishes. It may keep `values`. */
  onResidual(residual: Residual): void | Promise<void>;
}

export interface GenerateOptions extends Task {
  /** Default: 15. */
  tokens?: number;
  hook?: Hook;
}

/** Everything that one pass over the prompts can give. */
export interface RunOptions extends ReadOptions {
  /** Default: none, so no residuals are read. */
  positions?: readonly Position[];
  /** Continue the first `prompts` prompts (default: all) greedily. */
  generate?: { tokens: number; prompts?: number };
  /** Tokens whose log-probability as each prompt's next token is wanted. */
  nextTokens?: readonly number[];
  /** Times each block. No stored result is then read or written. */
  onBlock?(timing: BlockTiming): void;
}

export interface RunResult {
  /** One for each position. */
  residuals: Residuals[];
  continuations: string[];
  /** [prompt, next token] */
  logProbabilities: Float32Array;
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

export interface InspectOptions extends Task {
  /** The deepest block to run. Default: the last. */
  layer?: number;
  /** Default: `last`. */
  position?: Exclude<Position, "mean">;
  suffix?: string;
  /** Results to put in place of some heads' own, at the inspected token: head -> [head width]. */
  replaceHeads?(layer: number, prompt: number): ReadonlyMap<number, Float32Array> | undefined;
  onBlock(view: BlockView): void;
}

/** The matrix through which a block's heads write to the stream. */
export interface HeadWeights {
  /** [width, head, head width] */
  weights: Float32Array;
  /** [width] */
  bias: Float32Array;
}

export interface LogitOptions extends Task {
  /** The vectors are directions, so the final norm's bias is left out. */
  direction?: boolean;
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
  /** The logit lens: [vector, width] through the final norm and the output matrix. */
  logits(vectors: Float32Array, options?: LogitOptions): Promise<Float32Array[]>;
  /** The same architecture and tokenizer with untrained weights. Dispose of it separately. */
  withRandomWeights(seed: number): Model;
  /** Stops any work and frees the memory. */
  dispose(): void;
}
