import type { BlockView } from "../../model/options.js";
import type { Model } from "../../model/types.js";
import { addScaled, dot, product, rowOf, stack, zeros } from "../../stats/algebra.js";
import { range } from "../../stats/index.js";
import { gapWeight, meanGap, type TracePlan } from "./plan.js";
import type { TracedProbe } from "./probes.js";
import type { Attribution } from "./result.js";

export type Matrix = ReturnType<typeof zeros>;

/** A traced probe's score, split into parts. */
export interface Decomposition {
  traced: TracedProbe;
  /** [block], each [fold, head x head width]: what a unit of a head's result adds to the score. */
  readouts: Matrix[];
  attribution: Attribution;
  /** [block], each [pair, head]: the head's part of that pair's difference in score. */
  byPair: Matrix[];
}

/** One block's heads' results, summed over each fold's rows. Each is [fold, head x head width]. */
export interface HeadSums {
  plain: Matrix;
  /** Each times its row's `writeScale`. */
  scaled: Matrix;
  /** The scaled results of positive twins, minus those of negative ones. */
  signed: Matrix;
}

export function headSlice(values: Float64Array, head: number, heads: number): Float64Array {
  const headWidth = values.length / heads;
  return values.subarray(head * headWidth, (head + 1) * headWidth);
}

/**
 * A score is linear in the residual, which is the sum of the embedding and what each head and MLP
 * wrote. The biases of the probe and of attention are the same for both twins, so they cancel.
 * At one token, a norm after attention is a known scale and gain, which go into each head's part.
 */
export async function attribute(plan: TracePlan, model: Model, probes: readonly TracedProbe[]) {
  const { design, pairs, read, task } = plan;
  const { heads } = model.info;
  const decompositions = await startDecompositions(plan, model, probes);
  const deepest = decompositions[decompositions.length - 1];
  const sums: HeadSums[] = deepest.readouts.map(({ rows, columns }) => ({
    plain: zeros(rows, columns),
    scaled: zeros(rows, columns),
    signed: zeros(rows, columns),
  }));
  const pairOfRow = new Int32Array(design.labels.length);
  for (const [index, { negative, positive }] of pairs.entries()) {
    pairOfRow[negative] = index;
    pairOfRow[positive] = index;
  }

  function onBlock(view: BlockView): void {
    const { layer: block, prompt: row } = view;
    const fold = design.folds.ofRow[row];
    const weight = gapWeight(plan, row);
    const sign = Math.sign(weight);
    const plain = new Float64Array(view.heads);
    const results = plain.map((value) => value * view.writeScale);
    addScaled(rowOf(sums[block].plain, fold), plain, 1);
    addScaled(rowOf(sums[block].scaled, fold), results, 1);
    addScaled(rowOf(sums[block].signed, fold), results, sign);

    for (const { traced, readouts, attribution, byPair } of decompositions) {
      if (block > traced.layer) continue;
      const scoreOf = (part: Float32Array) =>
        dot(traced.fits[fold].weights, new Float64Array(part));
      if (block === 0) attribution.embedding += weight * scoreOf(view.before);
      attribution.mlps[block] += weight * scoreOf(view.mlpOut);
      const readout = rowOf(readouts[block], fold);
      for (let head = 0; head < heads; head++) {
        const part = dot(headSlice(readout, head, heads), headSlice(results, head, heads));
        attribution.heads[block][head] += weight * part;
        rowOf(byPair[block], pairOfRow[row])[head] += sign * part;
      }
    }
  }
  const layer = deepest.traced.layer;
  await model.inspect(design.dataset.rows, { layer, ...read, ...task.forwarded, onBlock });

  for (const { attribution } of decompositions) {
    const parts = [attribution.embedding, ...attribution.mlps, ...attribution.heads.flat()];
    attribution.remainder = parts.reduce((left, part) => left - part, attribution.gap);
  }
  return { decompositions, sums };
}

/** `probes` run from the shallowest to the deepest. */
async function startDecompositions(plan: TracePlan, model: Model, probes: readonly TracedProbe[]) {
  const { heads, width } = model.info;
  const decompositions = probes.map((traced): Decomposition => {
    const blocks = range(traced.layer + 1);
    const attribution = {
      gap: meanGap(plan, traced.scores),
      embedding: 0,
      heads: blocks.map(() => Array<number>(heads).fill(0)),
      mlps: blocks.map(() => 0),
      remainder: 0,
    };
    const byPair = blocks.map(() => zeros(plan.pairs.length, heads));
    return { traced, readouts: [], attribution, byPair };
  });
  for (let block = 0; block <= probes[probes.length - 1].layer; block++) {
    const { weights } = await model.headWeights(block);
    const output = zeros(width, weights.length / width);
    output.data.set(weights);
    for (const { traced, readouts } of decompositions) {
      if (block > traced.layer) continue;
      readouts.push(product(stack(traced.fits.map((fit) => fit.weights)), output));
    }
  }
  return decompositions;
}
