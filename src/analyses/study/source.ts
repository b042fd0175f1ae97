import type { SourceFile } from "../../data/dataset.js";
import type { Readout } from "../../model/options.js";
import type { Model, ModelInfo } from "../../model/types.js";
import { type Question, readAnswers, readScoredAnswers } from "../answers.js";
import type { Answered } from "../behaviour.js";
import type { LayerResiduals } from "../layers.js";
import { splitLayers } from "../layers.js";
import { CONTINUATION_TOKENS } from "../matched-pairs.js";
import type { Plan } from "../plan.js";
import type { PreparedModel } from "../prepare.js";
import type { Embeddings } from "./baselines/model.js";
import { embed } from "./baselines/model.js";
import { tokensRead } from "./baselines/tokens-read.js";

/** What a model made of the prompts, besides residuals. */
export interface ModelPass extends Pick<PreparedModel, "prompts" | "read"> {
  model: Model;
  /** One for each row, if the rows are pairs. */
  continuations: string[];
  /** Null unless a question was asked. */
  answered: (Answered & { question: Question }) | null;
  embeddings: Embeddings;
  /** [row][token]. Unless the pass has them, they take another. */
  tokenLogProbabilities(): Promise<Float32Array[]>;
  hasTokenLogProbabilities: boolean;
}

/** What is studied: a model's pass over the prompts, or residuals that were made elsewhere. */
export interface ResidualSource extends Omit<Readout, "layer" | "position"> {
  name: string;
  info: ModelInfo | null;
  /** One of these two is null. Both are for residuals that were given in memory. */
  pass: ModelPass | null;
  imported: SourceFile | null;
  predatesTurns?: true;
  layers: LayerResiduals[];
  /** Unless `known`, each `layer` is only a place in a file, which the user may have `selected`. */
  layerNumbers: "known" | "selected" | "unknown";
}

/** One pass gives the residuals at every position, the continuations and the answers. */
export async function runModel(
  { design, task }: Plan,
  { prompts, read, asked }: PreparedModel,
  model: Model,
  withSurprisal: boolean,
): Promise<ResidualSource> {
  const { info } = model;
  const rowCount = design.labels.length;
  const rows = prompts.slice(0, rowCount);
  const result = await model.run([...prompts, ...(asked?.answered ?? [])], {
    ...read,
    ...task.forwarded,
    readPrompts: prompts.length,
    generate: design.pairs ? { tokens: CONTINUATION_TOKENS, prompts: rowCount } : undefined,
    nextTokens: asked?.tokens?.flat(),
    tokenLogProbabilities: withSurprisal ? { prompts: rowCount } : undefined,
  });
  const { residuals, continuations, tokenLogProbabilities } = result;
  const again = { suffix: read.suffix, tokenLogProbabilities: {}, ...task.forwarded };
  const pass: ModelPass = {
    model,
    prompts,
    read,
    continuations,
    answered: asked && {
      question: asked.question,
      byPrompt: asked.byPrompt,
      ...(asked.tokens
        ? readAnswers(asked.tokens, result.logProbabilities)
        : readScoredAnswers(asked.answered, result.answerTokenLogProbabilities)),
    },
    embeddings: await embed(
      model,
      rows,
      tokensRead(read.positions ?? [], rows, model.tokenizer, result.generatedTokens),
    ),
    tokenLogProbabilities: async () =>
      withSurprisal ? tokenLogProbabilities : (await model.run(rows, again)).tokenLogProbabilities,
    hasTokenLogProbabilities: withSurprisal,
  };
  const [{ site, center, suffix }] = residuals;
  return {
    name: info.name,
    info,
    pass,
    imported: null,
    site,
    center,
    suffix,
    tokens: residuals.find(({ position }) => position === "generated")?.tokens,
    layers: splitLayers(residuals, rowCount),
    layerNumbers: "known",
  };
}
