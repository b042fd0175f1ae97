import type { Estimate } from "../../../stats/index.js";
import { mean } from "../../../stats/index.js";
import type { Design } from "../../design.js";
import { estimate } from "../../design.js";
import { featuresOf, splitLayers } from "../../layers.js";
import type { Plan } from "../../plan.js";
import { probeFeatures } from "../../plan.js";
import type { BaselineScore } from "../baselines/index.js";
import type { ModelPass } from "../source.js";
import type { Control, Judgement, MeasuredLayer } from "./control.js";
import { compareLayers, everyLayer, isRival } from "./control.js";

const MAX_DRAWS = 3;
/** More draws are made only while a layer that is ahead lies this near the bar, in standard errors. */
const CLOSE = 1;

/** One layer's held-out results with random weights. */
type Untrained = Estimate & { byGroup: Float64Array };

/** One layer against the mean of the draws so far. */
interface Match {
  t: number;
  bar: number;
  isLost: boolean;
  score: BaselineScore;
  draws: number;
}

/** Does the layer beat the same layer of an untrained model? */
export const randomWeights: Control<"random-weights"> = {
  kind: "random-weights",
  failure: "not-above-baselines",
  start: (study) => ({
    async judge(layers) {
      const { design, pass } = study;
      const skip = (code: string) =>
        everyLayer(layers, { status: "not-run", code }, { randomWeights: null });
      if (!pass) return skip("needs-model");
      if (!layers.some(({ isAhead }) => isAhead)) return skip("not-needed");

      const draws: Untrained[][] = [];
      let matches: Match[] = [];
      const isClose = ({ t, bar, isLost }: Match, layer: number) =>
        layers[layer].isAhead && !isLost && Math.abs(t - bar) < CLOSE;
      do {
        draws.push(await probeUntrained(study, pass, draws.length));
        // A loss is final. If later draws could undo it, a layer would get several tries.
        matches = matchWith(design, layers, draws).map((match, layer) =>
          matches[layer]?.isLost ? matches[layer] : match,
        );
      } while (draws.length < MAX_DRAWS && matches.some(isClose));
      return matches.map(judgementOf);
    },
  }),
};

function matchWith(
  design: Design,
  layers: readonly MeasuredLayer[],
  draws: readonly Untrained[][],
): Match[] {
  const untrained = layers.map((_, layer) => average(draws.map((draw) => draw[layer])));
  const tests = compareLayers(design, layers, (layer, group) => untrained[layer].byGroup[group]);
  return untrained.map(({ byGroup, ...found }, layer) => {
    const { t, bar } = tests[layer];
    const isLost = t <= bar && isRival(design, byGroup);
    return { t, bar, isLost, score: { ...found, auroc: mean(byGroup) }, draws: draws.length };
  });
}

function judgementOf({ t, bar, isLost, score, draws }: Match): Judgement {
  return {
    outcomes: [
      {
        status: isLost ? "failed" : "passed",
        subject: "randomWeights",
        unbeaten: isLost ? ["randomWeights"] : [],
        evidence: { t, bar, auroc: score.auroc, draws },
      },
    ],
    keys: { randomWeights: score.accuracy },
    baselines: { randomWeights: score },
  };
}

async function probeUntrained(
  plan: Plan,
  { model, prompts, read }: ModelPass,
  draw: number,
): Promise<Untrained[]> {
  const { design, task } = plan;
  const rowCount = design.labels.length;
  const random = model.withRandomWeights((design.seed + draw) % 2 ** 32);
  const { residuals } = await random
    .run(prompts.slice(0, rowCount), { ...read, ...task.forwarded })
    .finally(() => random.dispose());
  const layers = splitLayers(residuals, rowCount);
  const found: Untrained[] = [];
  for (const layer of layers) {
    const { scores, byGroup } = await probeFeatures(plan, featuresOf(layer));
    found.push({ ...estimate(design, scores), byGroup });
    await task.step("Probing random weights", found.length, layers.length);
  }
  return found;
}

function average(draws: readonly Untrained[]): Untrained {
  const meanOf = (read: (draw: Untrained) => number) => mean(draws.map(read));
  return {
    accuracy: meanOf(({ accuracy }) => accuracy),
    interval: [meanOf(({ interval }) => interval[0]), meanOf(({ interval }) => interval[1])],
    byGroup: draws[0].byGroup.map((_, group) => meanOf(({ byGroup }) => byGroup[group])),
  };
}
