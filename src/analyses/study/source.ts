import type { SourceFile } from "../../data/dataset.js";
import type { Readout } from "../../model/options.js";
import type { Model, ModelInfo } from "../../model/types.js";
import { readAnswers } from "../answers.js";
import type { Behaviour } from "../behaviour.js";
import { measureBehaviour } from "../behaviour.js";
import type { LayerResiduals } from "../layers.js";
import { splitLayers } from "../layers.js";
import { CONTINUATION_TOKENS } from "../matched-pairs.js";
import type { Plan } from "../plan.js";
import type { PreparedModel } from "../prepare.js";
import type { Findings } from "../result.js";
/** What a model made of the prompts, besides residuals. */
export interface ModelPass extends Pick<PreparedModel, "prompts" | "read"> {
  model: Model;
  /** One for each row, if the rows are pairs. */
  continuations: string[];
  /** Null unless answers were asked for. `logOdds` has one for each prompt. */
  answers: { behaviour: Findings<Behaviour>; logOdds: Float64Array } | null;
}

/** What is studied: a model's pass over the prompts, or residuals that were made elsewhere. */
export interface ResidualSource extends Omit<Readout, "layer" | "position"> {
  name: string;
  info: ModelInfo | null;
  /** One of these two is null. Both are for residuals that were given in memory. */
  pass: ModelPass | null;
  imported: SourceFile | null;
  layers: LayerResiduals[];
  /** Unless `known`, each `layer` is only a place in a file, which the user may have `selected`. */
  layerNumbers: "known" | "selected" | "unknown";
}

/** One pass gives the residuals at every position, the continuations and the answers. */
export async function runModel(
  { design, task, warn }: Plan,
  { prompts, read, asked }: PreparedModel,
  model: Model,
): Promise<ResidualSource> {
  const { info } = model;
  const rowCount = design.labels.length;
  const { residuals, continuations, logProbabilities } = await model.run(prompts, {
    ...read,
    ...task.forwarded,
    generate: design.pairs ? { tokens: CONTINUATION_TOKENS, prompts: rowCount } : undefined,
    nextTokens: asked?.tokens.flat(),
  });

  let answers: ModelPass["answers"] = null;
  if (asked) {
    const given = readAnswers(asked.tokens, logProbabilities);
    const behaviour = measureBehaviour(design, asked.question, given);
    if (behaviour.gap === null) warn({ code: "no-answer", model: info.name, ...behaviour });
    answers = { behaviour, logOdds: given.logOdds };
  }
  const [{ site, center, suffix }] = residuals;
  return {
    name: info.name,
    info,
    pass: { model, prompts, read, continuations, answers },
    imported: null,
    site,
    center,
    suffix,
    layers: splitLayers(residuals, rowCount),
    layerNumbers: "known",
  };
}
