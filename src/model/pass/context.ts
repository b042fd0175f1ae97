import { setImmediate } from "node:timers/promises";
import { InputError, invalid } from "../../errors.js";
import { parse } from "../../options.js";
import type { RunOptions } from "../options.js";
import { checkLayers } from "../readout.js";
import { sumOf } from "../rows.js";
import {
  checkGenerated,
  encodingFor,
  type Position,
  type Span,
  spanOf,
} from "../text/positions.js";
import type { PromptTokenizer } from "../text/tokenizer.js";
import { type ModelInfo, PROMPTS, type Prompt } from "../types.js";
import type { Sequence } from "./prefix-tree.js";
import type { Runtime } from "./runtime.js";

/** Prompts tokenized before the event loop gets to run again. */
const PROMPTS_AT_ONCE = 500;

/** The parts of a loaded model that its operations share. */
export interface ModelContext {
  info: ModelInfo;
  tokenizer: PromptTokenizer;
  runtime: Runtime;
  usesCache: boolean;
}

/** One prompt's part in a pass. */
export interface Job extends Sequence {
  /** The prompt's place in the caller's list, and its name in errors. */
  index: number;
  id: string;
  /** The tokens whose residuals are read. */
  spans: Span[];
  suffix: string;
  /** The prompt's length, if `tokens` is only its start. */
  wholeLength?: number;
  /** Whether the log-probability of each of its tokens is wanted. */
  scoresTokens?: boolean;
  /** The first token of its answer, if that answer's log-probability is wanted. */
  answerStart?: number;
}

/** Tokenizes and checks every prompt, before any is run. */
export async function prepareJobs(
  { tokenizer, runtime, info }: ModelContext,
  prompts: readonly Prompt[],
  positions: readonly (Position | "all")[],
  options: RunOptions,
  newTokensOf: (index: number) => number = () => 0,
): Promise<Job[]> {
  const {
    hook,
    suffix,
    signal,
    tokens: generated,
    readPrompts = Number.POSITIVE_INFINITY,
  } = options;
  parse(PROMPTS, prompts, "prompts");
  if (hook) checkLayers(hook.layers, info.layers, "hook.layers");
  runtime.checkUsable(signal);
  checkGenerated(positions, generated);
  const marks = options.marks || encodingFor(positions).marks;
  const jobs: Job[] = [];
  for (const [index, prompt] of prompts.entries()) {
    if ((index + 1) % PROMPTS_AT_ONCE === 0) runtime.checkUsable(await setImmediate(signal));
    const read = index < readPrompts ? positions : [];
    const newTokens = Math.max(newTokensOf(index), encodingFor(read, generated).newTokens);
    const encoded = tokenizer.encodePrompt(prompt, index, { suffix, newTokens, marks });
    const { id, tokens, answerStart } = encoded;
    const spans = read.map((position) => spanOf(position, encoded, tokenizer, generated));
    // Tokens that a hook may edit cannot be shared with another prompt.
    const editedFrom = hook?.tokens === "all" ? 0 : tokens.length - 1;
    const ownFrom = hook ? editedFrom : tokens.length;
    jobs.push({
      index,
      id,
      tokens,
      spans,
      ownFrom,
      answerStart,
      suffix: tokenizer.suffixOf(encoded) ?? "",
    });
  }
  return jobs;
}

/** The first of a job's tokens whose log-probability is wanted, or its length if none is. */
export function firstScored({ tokens, scoresTokens, answerStart }: Job): number {
  return Math.max(1, scoresTokens ? 0 : (answerStart ?? tokens.length));
}

/** Whether a span is of the job's continuation, and not of its prompt. */
export function isGenerated({ tokens }: Job, { start }: Span): boolean {
  return start >= tokens.length;
}

export function checkTokenIds(tokens: readonly number[], vocabulary: number, name: string): void {
  const unknown = tokens.find((token) => token >= vocabulary);
  if (unknown !== undefined) throw invalid(name, `token ids below ${vocabulary}`, unknown);
}

export function notFinite(job: Job, layer: number): InputError {
  return new InputError(
    `The residual of prompt ${job.id} at layer ${layer} is not finite. ` +
      "The weights hold a NaN or an infinity, or an edit to the stream was too large.",
  );
}

export function checkFinite(values: Float32Array, job: Job, layer: number): void {
  if (!Number.isFinite(sumOf(values))) throw notFinite(job, layer);
}
