import type { SourceFile } from "../../data/dataset.js";
import type { Model, ModelInfo, Site } from "../../model/types.js";
import { readAnswers } from "../answers.js";
import type { Behaviour } from "../behaviour.js";
import { measureBehaviour } from "../behaviour.js";
import { promptsOf } from "../design.js";
import { type Reading, splitLayers } from "../layers.js";
import type { Prepared } from "../prepare.js";
import { CONTINUATION_TOKENS, planMatched } from "./controls/matched-outputs.js";
import { planUnchanged } from "./controls/unchanged-answers.js";
import type { OutputControls } from "./measure.js";

/** What is studied: a model's pass over the prompts, or residuals that were made elsewhere. */
export interface ResidualSource extends OutputControls {
  name: string;
  info: ModelInfo | null;
  /** Null for imported residuals. */
  model: Model | null;
  imported: SourceFile | null;
  site: Site;
  center: boolean;
  suffix: string;
  /** How many layers the whole model has, if that is known. */
  depth: number | null;
  /** Unless `known`, each reading's `layer` is only its place in a file, which may have `selected` it. */
  layerNumbers: "known" | "selected" | "unknown";
  readings: Reading[];
  behaviour: Behaviour | null;
}

/** One pass gives the residuals at every position, the continuations and the answers. */
export async function runModel({ plan, asked }: Prepared, model: Model): Promise<ResidualSource> {
  const { design } = plan;
  const { info } = model;
  const rowCount = design.labels.length;
  const { residuals, continuations, logProbabilities } = await model.run(
    promptsOf(design.dataset),
    {
      ...plan.read,
      ...plan.task.forwarded,
      generate: design.pairs ? { tokens: CONTINUATION_TOKENS, prompts: rowCount } : undefined,
      nextTokens: asked?.tokens.flat(),
    },
  );

  const answers = asked && readAnswers(asked.tokens, logProbabilities);
  const behaviour = asked && answers && measureBehaviour(design, asked.question, answers);
  if (behaviour?.gap === null) plan.warnings.add(`${info.name}: ${behaviour.sentence}`);
  return {
    name: info.name,
    info,
    model,
    imported: null,
    site: residuals[0].site,
    center: residuals[0].center,
    suffix: plan.read.suffix ?? "",
    depth: info.layers,
    layerNumbers: "known",
    readings: splitLayers(residuals, rowCount),
    matched: design.pairs && planMatched(design, design.pairs, continuations.slice(0, rowCount)),
    unchanged: answers && behaviour?.flips ? planUnchanged(design, answers.logOdds) : null,
    behaviour,
  };
}
