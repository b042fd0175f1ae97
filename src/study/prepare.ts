import { InputError } from "../errors.js";
import { spanOf } from "../model/positions.js";
import type { Model, ModelOptions, Tokenizer } from "../model/types.js";
import { batches } from "../stats/index.js";
import { type AnswerTokens, findAnswerTokens, type Question, wordQuestion } from "./answers.js";
import { CONTINUATION_TOKENS } from "./controls/matched-outputs.js";
import { withModel } from "./models.js";
import type { Plan } from "./plan.js";

/** Prompts tokenized between two turns of the event loop. */
const PROMPTS_AT_ONCE = 500;

/** What a model's tokenizer settles, before its weights are fetched. */
export interface Prepared {
  /** With this model's wording of the question. */
  plan: Plan;
  asked: { question: Question; tokens: AnswerTokens } | null;
  /** The tokens of the user's own text, for each row and then each decoy. */
  tokens: number[][];
}

/** Refuses a prompt, position or answer that the model's pass would refuse. */
export async function prepareModel(
  plan: Plan,
  tokenizer: Tokenizer,
  generates = plan.design.pairs !== null,
): Promise<Prepared> {
  const { rows, decoys } = plan.design.dataset;
  const question = plan.question && wordQuestion(plan.question, tokenizer);
  const asked = question && { question, tokens: findAnswerTokens(question, tokenizer) };
  const suffix = question?.answerPrompt;
  const sets = [
    { prompts: rows, newTokens: generates ? CONTINUATION_TOKENS : 0 },
    { prompts: decoys, newTokens: 0 },
  ];
  const tokens: number[][] = [];
  for (const { prompts, newTokens } of sets) {
    for (const batch of batches(prompts, PROMPTS_AT_ONCE)) {
      for (const encoded of tokenizer.encodePrompts(batch, { suffix, newTokens })) {
        for (const position of plan.read.positions) spanOf(position, encoded, tokenizer);
        tokens.push(encoded.tokens.slice(encoded.textStart, encoded.textEnd));
      }
      await plan.task.pause();
    }
  }
  return { plan: { ...plan, read: { ...plan.read, suffix } }, asked, tokens };
}

/** Refuses a layer or site that one of the later models lacks, before the first one is run. */
export async function checkLaterModels(
  { read, task }: Plan,
  models: readonly (Model | string)[],
  options?: ModelOptions,
): Promise<void> {
  if (read.layers === undefined && read.site === undefined) return;
  for (const given of models.slice(1)) {
    await withModel(given, options, task.forwarded, (model) =>
      model.run([], read).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(`${model.info.name}: ${error.message}`);
      }),
    );
  }
}
