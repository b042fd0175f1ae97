import type { BlockView, InspectOptions } from "../../model/options.js";
import type { TokenView } from "../../model/text/positions.js";
import type { Model } from "../../model/types.js";
import { dot, rowOf } from "../../stats/algebra.js";
import { batches, range } from "../../stats/index.js";
import { estimate } from "../design.js";
import { type Decomposition, type HeadSums, headSlice } from "./attribution.js";
import { chooseHeads, outsideFolds, rankHeads } from "./choice.js";
import { meanGap, repeated, type TracePlan } from "./plan.js";
import type { TracedLayer } from "./result.js";
import { tallyTokens } from "./tokens-read.js";

/** Bounds the memory that the copies' tokens take. */
const COPIES_AT_ONCE = 20_000;

/**
 * One pass over copies of each prompt. The first is left alone, and shows what the top heads read.
 * In each of the others, one probe's top or random heads are replaced by their mean.
 */
export async function followHeads(
  plan: TracePlan,
  model: Model,
  decompositions: readonly Decomposition[],
  sums: readonly HeadSums[],
): Promise<Pick<TracedLayer, "topHeads" | "ablation">[]> {
  const { design, read, task } = plan;
  const { rows } = design.dataset;
  const outside = outsideFolds(plan, sums);
  const followed = decompositions.map((decomposition) => prepare(plan, decomposition, outside));
  const trials = [undefined, ...followed.flatMap((each) => each.trials)];
  const tallies = followed.flatMap((each) => each.tallies);
  const locate = (batch: number[], copy: number) => {
    const row = batch[Math.floor(copy / trials.length)];
    return { row, fold: design.folds.ofRow[row], trial: trials[copy % trials.length] };
  };
  const tokensOf = ({ token }: BlockView, row: number): TokenView[] => {
    const encoding = { suffix: read.suffix, marks: read.position === "mark" };
    const [{ tokens }] = model.tokenizer.encodePrompts([rows[row]], encoding);
    return model.tokenizer.view(tokens.slice(0, token + 1));
  };

  const inspecting = (batch: number[]): InspectOptions => ({
    layer: outside.length - 1,
    ...read,
    ...task.forwarded,
    replaceHeads(block, copy) {
      const { fold, trial } = locate(batch, copy);
      const replaced = trial?.headsByFold[fold].filter((head) => head.block === block);
      const means = rowOf(outside[block].plain, fold);
      const meanOf = (head: number) => new Float32Array(headSlice(means, head, model.info.heads));
      return new Map(replaced?.map(({ head }) => [head, meanOf(head)]));
    },
    onBlock(view) {
      const { row, fold, trial } = locate(batch, view.prompt);
      if (trial?.traced.layer === view.layer) {
        const { weights, bias } = trial.traced.fits[fold];
        trial.scores[row] = dot(weights, new Float64Array(view.after)) + bias;
      }
      const reading = trial ? [] : tallies.filter(({ block }) => block === view.layer);
      const tokens = reading.length > 0 ? tokensOf(view, row) : [];
      for (const tally of reading) tally.add(row, view, tokens);
    },
  });
  for (const batch of batches(range(rows.length), Math.ceil(COPIES_AT_ONCE / trials.length))) {
    const prompts = batch.map((row) => rows[row]);
    await model.inspect(repeated(prompts, trials.length), inspecting(batch));
  }

  return followed.map((each) => {
    const [top, ...random] = each.trials.map(({ scores }) => ({
      ...estimate(design, scores),
      gap: meanGap(plan, scores),
    }));
    const topHeads = each.tallies.map((tally) => tally.finish());
    return { topHeads, ablation: { heads: topHeads.length, top, random } };
  });
}

function prepare(plan: TracePlan, decomposition: Decomposition, outside: readonly HeadSums[]) {
  const ranked = rankHeads(decomposition.attribution.heads);
  // As many heads must be left to draw from.
  const count = Math.min(plan.heads, Math.floor(ranked.length / 2));
  const choices = chooseHeads(plan, decomposition, outside, count);
  return {
    tallies: ranked.slice(0, count).map((head) => tallyTokens(plan, decomposition, outside, head)),
    trials: choices[0].map((_, choice) => ({
      traced: decomposition.traced,
      headsByFold: choices.map((ofFold) => ofFold[choice]),
      scores: new Float64Array(plan.design.labels.length),
    })),
  };
}
