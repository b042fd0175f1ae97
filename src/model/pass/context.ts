import { setImmediate } from "node:timers/promises";
import { invalid } from "../../errors.js";
import { parse } from "../../options.js";
import { PROMPTS } from "../options.js";
import { checkLayers } from "../readout.js";
import { spanOf } from "../text/positions.js";
import type { PromptTokenizer } from "../text/tokenizer.js";
import type { ModelInfo, Position, Prompt, ReadOptions } from "../types.js";
import { editedFrom, type Job } from "./job.js";
import type { Runtime } from "./runtime.js";

/** Prompts tokenized between two turns of the event loop. */
const PROMPTS_AT_ONCE = 500;

/** The parts of a loaded model that its operations share. */
export interface Reader {
  info: ModelInfo;
  tokenizer: PromptTokenizer;
  runtime: Runtime;
  usesCache: boolean;
}

/** Tokenizes and checks every prompt, before any is run. */
export async function prepareJobs(
  { tokenizer, runtime, info }: Reader,
  prompts: readonly Prompt[],
  positions: readonly (Position | "all")[],
  { hook, suffix, signal }: ReadOptions,
  newTokensOf: (index: number) => number = () => 0,
): Promise<Job[]> {
  parse(PROMPTS, prompts, "prompts");
  if (hook) checkLayers(hook.layers, info.layers, "hook.layers");
  runtime.checkUsable(signal);
  const jobs: Job[] = [];
  for (const [index, prompt] of prompts.entries()) {
    if ((index + 1) % PROMPTS_AT_ONCE === 0) runtime.checkUsable(await setImmediate(signal));
    const encoded = tokenizer.encodePrompt(prompt, index, {
      suffix,
      newTokens: newTokensOf(index),
    });
    const { id, tokens } = encoded;
    const spans = positions.map((position) => spanOf(position, encoded, tokenizer));
    jobs.push({
      index,
      id,
      tokens,
      spans,
      suffix: tokenizer.suffixOf(encoded) ?? "",
      ownFrom: editedFrom(hook, tokens),
    });
  }
  return jobs;
}

export function checkTokenIds(tokens: readonly number[], vocabulary: number, name: string): void {
  const unknown = tokens.find((token) => token >= vocabulary);
  if (unknown !== undefined) throw invalid(name, `token ids below ${vocabulary}`, unknown);
}
