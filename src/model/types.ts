import { z } from "zod";
import type { Message } from "../conversation.js";
import type { Precision } from "../native/addon.js";
import { expecting } from "../options.js";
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
import type { EncodedPrompt, IdentifiedPrompt, TokenView } from "./text/positions.js";

/** The tokenizer checks each prompt, and names it in its complaint. */
export const PROMPTS = expecting("an array", z.custom<readonly Prompt[]>(Array.isArray));

export const LOADED_MODEL = expecting(
  "what loadModel returns",
  z.custom<Model>((value) => typeof (value as Model | undefined)?.run === "function"),
);

/**
 * A text or a conversation. One with no id is named by its place in the list. What the model's own
 * `encodePrompts` returned is not tokenized again.
 */
export type Prompt =
  | string
  | readonly Message[]
  | IdentifiedPrompt
  | EncodedPrompt
  | (Partial<IdentifiedPrompt> & ({ text: string } | { messages: readonly Message[] }));

/** What a model is and how it is being read. Plain data. */
export interface ModelInfo {
  name: string;
  /** A sha256 of the weights' content and the architecture, the same under any name. */
  identity: string;
  /** A sha256 of all that decides a text's tokens. Some stored files lack this and `template`. */
  tokenizer?: string;
  /** A sha256 of the chat template, if it is in use. */
  template?: string;
  family: string;
  /** How a GGUF file stores its weights, such as "Q4_K_M" or "F16". */
  quantization?: string;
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

/** The residuals of every token, with the prompts end to end. */
export interface TokenResiduals extends Omit<Residuals, "shape" | "position" | "tokens"> {
  shape: [tokens: number, layers: number, width: number];
  position: "all";
  /** [token]: ids, with the start token and the template's. */
  tokens: Int32Array;
  /** [prompt + 1]: prompt i has the tokens from `offsets[i]` up to `offsets[i + 1]`. */
  offsets: Int32Array;
}

export interface RunResult {
  /** One for each position. */
  residuals: Residuals[];
  continuations: string[];
  /** [prompt][token], for the position `generated`: the tokens that it read, unless they are a stop. */
  generatedTokens: number[][];
  /** [prompt, next token] */
  logProbabilities: Float32Array;
  /** [prompt][token]: log P(token | the tokens before it), and 0 for the first token. */
  tokenLogProbabilities: Float32Array[];
  /** One for each prompt with a `scoredAnswer`, in order: the sum over that answer's tokens. */
  answerLogProbabilities: number[];
  /** The same, token by token. */
  answerTokenLogProbabilities: Float32Array[];
}

/** The matrix through which a block's heads write to the stream, with the gain of any norm after it. */
export interface HeadWeights {
  /** [width, head, head width] */
  weights: Float32Array;
  /** [width] */
  bias: Float32Array;
}

export interface Model {
  readonly info: ModelInfo;
  readonly tokenizer: Tokenizer;
  /** The CPU level of the kernels, and the number of threads. */
  readonly engine: { kernels: string; threads: number };
  run(prompts: readonly Prompt[], options: RunOptions): Promise<RunResult>;
  extract(
    prompts: readonly Prompt[],
    options: Omit<ExtractOptions, "position"> & { position: "all" },
  ): Promise<TokenResiduals>;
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
