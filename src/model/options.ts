import { z } from "zod";
import { COUNT, callback, expecting, FLAG, INDEX, oneOf, TEXT } from "../options.js";
import { TASK_OPTIONS } from "../task.js";
import { SITES, type Site } from "./readout.js";
import {
  DEFAULT_NEW_TOKENS,
  NAMED_POSITIONS,
  NAMED_TOKENS,
  type Position,
  TOKEN_RANGE,
  type TokenRange,
} from "./text/positions.js";

export const PRECISIONS = ["q16", "q8", "f32"] as const;

const RANGE = z.custom<TokenRange>((value) => typeof value === "string" && TOKEN_RANGE.test(value));

function positionAmong<const Names extends readonly string[]>(names: Names) {
  const expected = `one of ${names.join(", ")}, a token's index or a range such as -4:`;
  return expecting(expected, z.union([z.enum(names), z.int(), RANGE]), names);
}

export const POSITION = positionAmong(NAMED_POSITIONS);
export const TOKEN_POSITION = expecting(
  `one of ${NAMED_TOKENS.join(", ")} or a token's index`,
  z.union([z.enum(NAMED_TOKENS), z.int()]),
  NAMED_TOKENS,
);
/** A negative layer counts from the end. */
export const LAYERS = expecting(
  "a list of at least one layer",
  z.array(expecting("a whole number", z.int())).min(1).readonly(),
);
export const MODEL_NAME = expecting("a model's name or folder", z.string());
export const TOKEN_IDS = expecting("a list of token ids", z.array(INDEX).readonly());

/** What is read from a model: one vector for each prompt. */
const READOUT = z.object({
  /** Layer N is the output of block N, counted from 0. */
  layer: INDEX,
  position: POSITION,
  site: oneOf(SITES),
  /** Whether each vector's own mean is subtracted. */
  center: FLAG,
  /** The wording that follows each prompt. */
  suffix: TEXT.default(""),
  /** For the position `generated`: the most tokens in the continuation. */
  tokens: COUNT.optional(),
  /** Set when brackets were taken out of the prompts, for the position `mark` beside this one. */
  marks: FLAG.optional(),
});

/** Imported residuals may not record their layer or position, which is then null. */
export const IMPORTED_READOUT = READOUT.extend({
  layer: READOUT.shape.layer.nullable(),
  position: READOUT.shape.position.nullable(),
});

export type Readout = z.output<typeof READOUT>;
export type ImportedReadout = z.output<typeof IMPORTED_READOUT>;

/** How text becomes tokens. */
const TEXT_OPTIONS = z.strictObject({
  /** Put a start token first. Default: yes for GPT-2, no for Pythia. */
  bos: FLAG.optional(),
  /** Use the model's chat template. Default: yes when it has one. */
  chat: FLAG.optional(),
  system: TEXT.optional(),
  /** Read a literal `<|endoftext|>` in a prompt as the control token, and not as text. */
  controlTokens: FLAG.optional(),
});

export const TOKENIZER_OPTIONS = TEXT_OPTIONS.extend(TASK_OPTIONS.shape);

export const MODEL_OPTIONS = TOKENIZER_OPTIONS.extend({
  /** Default: `q16`. */
  precision: oneOf(PRECISIONS).optional(),
  threads: COUNT.optional(),
  /** The most memory to use, in bytes. The default follows the machine's free memory. */
  maxMemory: expecting(
    "a number of bytes",
    z.custom<number>((value) => typeof value === "number" && value > 0),
  ).optional(),
  /** Keep blocks in memory between calls when they fit. Default: true. */
  keepWeights: FLAG.optional(),
  /** Read and write stored residuals and continuations. Default: true. */
  cache: FLAG.optional(),
});

export const ENCODE_OPTIONS = z.strictObject({
  /** Wording put after each prompt's text. It does not count as the user's own text. */
  suffix: TEXT.optional(),
  /** Room to leave for a continuation. */
  newTokens: INDEX.optional(),
  /** Find the span written `[[like this]]`, and take its brackets out. */
  marks: FLAG.optional(),
});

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
  /** Multiplies what the heads write through `headWeights`. It is 1 unless a norm follows attention. */
  writeScale: number;
  /** [head, token + 1]: each head's attention to this token and those before it. */
  pattern: Float32Array;
  /** [token + 1, head width]: the values that a head mixes. Call it before `onBlock` returns. */
  valuesOf(head: number): Float32Array;
}

/** Changes the residual stream between two blocks. */
const HOOK = z.strictObject({
  /** `edit` is called after each of these blocks. */
  layers: expecting("a list of layers", z.array(INDEX).readonly()),
  /** Every token, or those from each prompt's last one on. Generated tokens count in both. */
  tokens: oneOf(["all", "last"]),
  /** Write into `values`, or return a new array of the same length. */
  edit: callback<(residual: Residual) => unknown>(),
});

/** Which residuals are read, besides the position. */
export const SITE_OPTIONS = z.strictObject({
  /** A negative one counts from the end. Default: all. */
  layers: LAYERS.optional(),
  /** Default: `resid_post`. TransformerLens's spellings work too. */
  site: expecting(
    `one of ${SITES.join(", ")}`,
    z.custom<Site | (string & {})>((value) => typeof value === "string"),
  ).optional(),
  /** Subtract each vector's own mean. */
  center: FLAG.optional(),
  /** For the position `generated`: the most tokens in the continuation. Default: 15. */
  tokens: COUNT.optional(),
});

const READ_OPTIONS = SITE_OPTIONS.extend({
  ...TASK_OPTIONS.shape,
  suffix: ENCODE_OPTIONS.shape.suffix,
  /** Take out the brackets of `[[a marked span]]`. Default: only for the position `mark`. */
  marks: ENCODE_OPTIONS.shape.marks,
  hook: HOOK.optional(),
});

export const EXTRACT_OPTIONS = READ_OPTIONS.extend({
  /** Default: `last`. */
  position: positionAmong([...NAMED_POSITIONS, "all"]).default("last"),
});

export const CAPTURE_OPTIONS = READ_OPTIONS.extend({
  /** Default: `last`. */
  position: positionAmong([...NAMED_POSITIONS, "all"]).default("last"),
  /** Use stored results too. Default: false, since every token's residuals take much room. */
  cache: FLAG.optional(),
  /** Called as each layer finishes. It may keep `values`. */
  onResidual: callback<(residual: Residual) => void | Promise<void>>(),
});

export const GENERATE_OPTIONS = TASK_OPTIONS.extend({
  /** The most tokens to add. Default: 15. */
  tokens: COUNT.default(DEFAULT_NEW_TOKENS),
  hook: HOOK.optional(),
});

/** Everything that one pass over the prompts can give. */
export const RUN_OPTIONS = READ_OPTIONS.extend({
  /** Default: none, so no residuals are read. */
  positions: expecting("a list of positions", z.array(POSITION).readonly()).optional(),
  /** Read residuals and `nextTokens` for the first so many prompts only. Default: all. */
  readPrompts: INDEX.optional(),
  /** Continue the first `prompts` prompts (default: all) greedily. */
  generate: z.strictObject({ tokens: COUNT, prompts: INDEX.optional() }).optional(),
  /** Tokens whose log-probability as each prompt's next token is wanted. */
  nextTokens: TOKEN_IDS.optional(),
  /** Give the log-probability of every token of the first `prompts` prompts (default: all). */
  tokenLogProbabilities: z.strictObject({ prompts: INDEX.optional() }).optional(),
  /** Times each block. No stored result is then read or written. */
  onBlock: callback<(timing: BlockTiming) => void>().optional(),
});

export const INSPECT_OPTIONS = TASK_OPTIONS.extend({
  /** The deepest block to run. Default: the last. */
  layer: INDEX.optional(),
  /** Default: `last`. */
  position: TOKEN_POSITION.default("last"),
  suffix: ENCODE_OPTIONS.shape.suffix,
  /** Results to put in place of some heads' own, at the inspected token: head -> [head width]. */
  replaceHeads:
    callback<
      (layer: number, prompt: number) => ReadonlyMap<number, Float32Array> | undefined
    >().optional(),
  onBlock: callback<(view: BlockView) => void>(),
});

export const LOGIT_OPTIONS = TASK_OPTIONS.extend({
  /** The vectors are directions, so the final norm's bias is left out. */
  direction: FLAG.optional(),
});

export const BENCHMARK_OPTIONS = READ_OPTIONS.omit({ hook: true }).extend({
  position: POSITION.default("last"),
  /** Warm passes after the first. Default: 3. */
  runs: COUNT.default(3),
});

export type TextOptions = z.input<typeof TEXT_OPTIONS>;
export type ModelOptions = z.input<typeof MODEL_OPTIONS>;
export type EncodeOptions = z.input<typeof ENCODE_OPTIONS>;
export type Hook = z.input<typeof HOOK>;
export type ReadOptions = z.input<typeof READ_OPTIONS>;
export type ExtractOptions = ReadOptions & { position?: Position };
export type CaptureOptions = z.input<typeof CAPTURE_OPTIONS>;
export type GenerateOptions = z.input<typeof GENERATE_OPTIONS>;
export type RunOptions = z.input<typeof RUN_OPTIONS>;
export type InspectOptions = z.input<typeof INSPECT_OPTIONS>;
export type LogitOptions = z.input<typeof LOGIT_OPTIONS>;
export type BenchmarkOptions = z.input<typeof BENCHMARK_OPTIONS>;
