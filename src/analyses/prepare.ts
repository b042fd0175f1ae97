import { InputError } from "../errors.js";
import type { ReadOptions, RunOptions } from "../model/options.js";
import { type EncodedPrompt, encodingFor, type Position, spanOf } from "../model/text/positions.js";
import type { Prompt } from "../model/types.js";
import { batches } from "../stats/index.js";
import {
  type AnswerTokens,
  type AskedQuestion,
  findAnswerTokens,
  type Question,
  wordQuestion,
} from "./answers.js";
import { CONTINUATION_TOKENS } from "./matched-pairs.js";
import type { PendingModel } from "./models.js";
import type { Plan } from "./plan.js";

/** Prompts tokenized between two turns of the event loop. */
const PROMPTS_AT_ONCE = 500;

/** What an analysis will ask of a model. */
export interface Request extends Pick<ReadOptions, "layers" | "site" | "center" | "tokens"> {
  positions: readonly Position[];
  question?: AskedQuestion | null;
  /** Whether the rows will be continued. */
  generates: boolean;
}

/** What a model's tokenizer settles, before its weights are fetched. */
export interface PreparedModel {
  model: PendingModel;
  /** The options of its pass, with its own wording of the question as `suffix`. */
  read: Pick<RunOptions, "layers" | "site" | "center" | "tokens" | "positions" | "suffix">;
  asked: { question: Question; tokens: AnswerTokens } | null;
  /** Each row and then each decoy. This is the only time that they are tokenized. */
  prompts: EncodedPrompt[];
}

/** Refuses a layer, site, prompt, position or answer that the model's pass would refuse. */
export async function prepareModel(
  { design, task, warn }: Plan,
  model: PendingModel,
  { question: given, generates, ...read }: Request,
): Promise<PreparedModel> {
  const { name, tokenizer } = model;
  await model.checkReading({ layers: read.layers, site: read.site }).catch((error) => {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  });
  const { rows, decoys } = design.dataset;
  tokenizer.warnings([...rows, ...decoys]).forEach(warn);
  const question = given && wordQuestion(given, tokenizer);
  const asked = question ? { question, tokens: findAnswerTokens(question, tokenizer) } : null;
  const suffix = question?.answerPrompt;

  const encoding = encodingFor(read.positions, read.tokens);
  const prompts: EncodedPrompt[] = [];
  for (const some of [rows, decoys]) {
    const continued = generates && some === rows ? CONTINUATION_TOKENS : 0;
    const newTokens = Math.max(continued, encoding.newTokens);
    for (const batch of batches<Prompt>(some, PROMPTS_AT_ONCE)) {
      for (const prompt of tokenizer.encodePrompts(batch, { ...encoding, suffix, newTokens })) {
        for (const position of read.positions) spanOf(position, prompt, tokenizer);
        prompts.push(prompt);
      }
      await task.step("Tokenizing", prompts.length, rows.length + decoys.length);
    }
  }
  return { model, read: { ...read, suffix }, asked, prompts };
}
