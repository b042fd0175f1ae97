import { InputError } from "../errors.js";
import type { ReadOptions, RunOptions } from "../model/options.js";
import { type EncodedPrompt, encodingFor, type Position, spanOf } from "../model/text/positions.js";
import type { Prompt, Tokenizer } from "../model/types.js";
import { batches } from "../stats/index.js";
import {
  type AnswerTokens,
  type AskedQuestion,
  checkAnswersDiffer,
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

/** A question as one model gets it. */
export interface PreparedQuestion extends Pick<AskedQuestion, "byPrompt"> {
  question: Question;
  /** Set when every prompt has the same answers, of one token each. The next token decides. */
  tokens: AnswerTokens | null;
  /** Otherwise, each prompt with its first answer and then with its second. */
  answered: EncodedPrompt[];
}

/** What a model's tokenizer settles, before its weights are fetched. */
export interface PreparedModel {
  model: PendingModel;
  /** The options of its pass, with its own wording of the question as `suffix`. */
  read: Pick<RunOptions, "layers" | "site" | "center" | "tokens" | "positions" | "suffix">;
  asked: PreparedQuestion | null;
  /** Each row and then each decoy. This is the only time that they are tokenized. */
  prompts: EncodedPrompt[];
}

/** Refuses a layer, site, prompt, position or answer that the model's pass would refuse. */
export async function prepareModel(
  plan: Plan,
  model: PendingModel,
  { question: given, generates, ...read }: Request,
): Promise<PreparedModel> {
  const { design, task, warn } = plan;
  const { name, tokenizer } = model;
  await model.checkReading({ layers: read.layers, site: read.site }).catch((error) => {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  });
  const { rows, decoys } = design.dataset;
  tokenizer.warnings([...rows, ...decoys]).forEach(warn);
  const encoding = encodingFor(read.positions, read.tokens);
  const asked = given ? await prepareQuestion(plan, given, tokenizer, encoding.marks) : null;
  const suffix = asked?.question.answerPrompt;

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

async function prepareQuestion(
  { design, task }: Plan,
  given: AskedQuestion,
  tokenizer: Tokenizer,
  marks?: boolean,
): Promise<PreparedQuestion> {
  const { byPrompt } = given;
  const question = wordQuestion(given, tokenizer);
  const tokens = question.fromColumns ? null : findAnswerTokens(question, tokenizer);
  if (tokens?.every((spellings) => spellings.length > 0)) {
    return { question, byPrompt, tokens, answered: [] };
  }
  const prompts = [...design.dataset.rows, ...design.dataset.decoys];
  const suffix = question.answerPrompt;
  const answered: EncodedPrompt[] = [];
  for (const batch of batches([...prompts.keys()], PROMPTS_AT_ONCE)) {
    for (const index of batch) {
      const both = byPrompt[index].map((scoredAnswer) => ({ ...prompts[index], scoredAnswer }));
      const [first, second] = tokenizer.encodePrompts(both, { suffix, marks });
      checkAnswersDiffer(first, second);
      answered.push(first, second);
    }
    await task.step("Tokenizing answers", answered.length / 2, prompts.length);
  }
  return { question: { ...question, asWritten: true }, byPrompt, tokens: null, answered };
}
