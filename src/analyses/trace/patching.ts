import type { Hook, RunOptions } from "../../model/options.js";
import { rowOf, scatterRows } from "../../model/rows.js";
import type { Model, Prompt, Residuals, RunResult } from "../../model/types.js";
import { ALPHA, createRandom, range, ratioOfSums } from "../../stats/index.js";
import { readAnswers } from "../answers.js";
import { type Behaviour, measureBehaviour } from "../behaviour.js";
import { clustersOf, type Pair, rowsOfPairs } from "../design.js";
import type { Findings } from "../result.js";
import { repeated, type TracePlan } from "./plan.js";
import type { Patching } from "./result.js";

/** Larger data is sampled, since every layer of every patched prompt is held and run. */
const MAX_PATCHED = 500;

/** Measures the gap in the model's answer, and if there is one, by which layer it has arrived. */
export async function patchLayers(
  plan: TracePlan,
  model: Model,
): Promise<Findings<{ behaviour: Behaviour; patching: Patching }>> {
  const { design, question, answerTokens, task } = plan;
  const depth = model.info.layers;
  const marks = plan.read.position === "mark";
  const ask = {
    marks,
    suffix: question.answerPrompt,
    nextTokens: answerTokens.flat(),
    ...task.forwarded,
  };
  const promptsOf = (pairs: Pair[]) => rowsOfPairs(pairs).map((row) => design.dataset.rows[row]);
  const shuffled = createRandom(design.seed).shuffle([...plan.pairs]);
  const [sample, rest] = [shuffled.slice(0, MAX_PATCHED), shuffled.slice(MAX_PATCHED)];

  const sampled = await model.run(promptsOf(sample), { ...ask, positions: ["last"] });
  const others = await model.run(promptsOf(rest), ask);
  const inOrder = new Float32Array(design.labels.length * ask.nextTokens.length);
  const asRun = Float32Array.from([...sampled.logProbabilities, ...others.logProbabilities]);
  scatterRows(asRun, rowsOfPairs(shuffled), inOrder);
  const answers = readAnswers(answerTokens, inOrder);
  const byPrompt = design.dataset.rows.map(() => question.answers);
  const behaviour = measureBehaviour(design, plan.columns, question, { ...answers, byPrompt });
  if (behaviour.p === null || behaviour.p > ALPHA) {
    return { behaviour, patching: { pairs: 0, layers: [] } };
  }

  const copies = await runPatched(model, promptsOf(sample), sampled.residuals[0], ask);
  const patched = readAnswers(answerTokens, copies.logProbabilities).logOdds;

  const clusters = clustersOf(design, sample);
  const gapOf = (pair: number) =>
    answers.logOdds[sample[pair].positive] - answers.logOdds[sample[pair].negative];
  const layers = range(depth).map((layer) => {
    // Each twin's shift towards the other, averaged, is half of what the gap lost.
    const shiftOf = (pair: number) => {
      const gapLeft = patched[(2 * pair + 1) * depth + layer] - patched[2 * pair * depth + layer];
      return (gapOf(pair) - gapLeft) / 2;
    };
    const { ratio, interval } = ratioOfSums(clusters, shiftOf, gapOf, design.seed);
    return { layer, share: ratio, interval };
  });
  return { behaviour, patching: { pairs: sample.length, layers } };
}

/** Copy `prompt * depth + layer` of a prompt takes its neighbouring twin's residual after that block. */
export function runPatched(
  model: Model,
  twins: readonly Prompt[],
  residuals: Residuals,
  options: RunOptions,
): Promise<RunResult> {
  const { layers: depth, width } = model.info;
  const hook: Hook = {
    layers: range(depth),
    tokens: "last",
    edit({ layer, prompt: copy, values }) {
      const twin = Math.floor(copy / depth) ^ 1;
      if (copy % depth !== layer) return;
      values.set(rowOf(residuals.values, twin * depth + layer, width));
    },
  };
  return model.run(repeated(twins, depth), { ...options, hook });
}
