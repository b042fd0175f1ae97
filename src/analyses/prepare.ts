import { InputError } from "../errors.js";
import { spanOf } from "../model/text/positions.js";
import { batches } from "../stats/index.js";
import { type AnswerTokens, findAnswerTokens, type Question, wordQuestion } from "./answers.js";
import type { PendingModel } from "./models.js";
import type { Plan } from "./plan.js";
import { CONTINUATION_TOKENS } from "./study/controls/matched-outputs.js";

/** Prompts tokenized between two turns of the event loop. */
const PROMPTS_AT_ONCE = 500;

/** What a model's tokenizer settles, before its weights are fetched. */
export interface Prepared {
  model: PendingModel;
  /** With this model's wording of the question. */
  plan: Plan;
  asked: { question: Question; tokens: AnswerTokens } | null;
  /** The tokens of the user's own text, for each row and then each decoy. */
  tokens: Int32Array[];
}

/** Refuses a layer, site, prompt, position or answer that the model's pass would refuse. */
export async function prepareModel(
  plan: Plan,
  model: PendingModel,
  generates = plan.design.pairs !== null,
): Promise<Prepared> {
  const { name, tokenizer } = model;
  await model.checkReading({ layers: plan.read.layers, site: plan.read.site }).catch((error) => {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  });
  const { rows, decoys } = plan.design.dataset;
  tokenizer.warnings([...rows, ...decoys]).forEach(plan.warnings.add);
  const question = plan.question && wordQuestion(plan.question, tokenizer);
  const asked = question && { question, tokens: findAnswerTokens(question, tokenizer) };
  const suffix = question?.answerPrompt;
  const sets = [
    { prompts: rows, newTokens: generates ? CONTINUATION_TOKENS : 0 },
    { prompts: decoys, newTokens: 0 },
  ];
  const tokens: Int32Array[] = [];
  for (const { prompts, newTokens } of sets) {
    for (const batch of batches(prompts, PROMPTS_AT_ONCE)) {
      for (const encoded of tokenizer.encodePrompts(batch, { suffix, newTokens })) {
        for (const position of plan.read.positions) spanOf(position, encoded, tokenizer);
        tokens.push(Int32Array.from(encoded.tokens.slice(encoded.textStart, encoded.textEnd)));
      }
      await plan.task.step("Tokenizing", tokens.length, rows.length + decoys.length);
    }
  }
  return { model, plan: { ...plan, read: { ...plan.read, suffix } }, asked, tokens };
}
