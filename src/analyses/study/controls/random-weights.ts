import type { Model } from "../../../model/types.js";
import { countGroups, createProbe, groupAccuracies, mean, wilson } from "../../../stats/index.js";
import { BASELINE_MEANINGS } from "../../../wording/baselines.js";
import { percent } from "../../../wording/format.js";
import type { Design } from "../../design.js";
import { featuresOf, splitLayers } from "../../layers.js";
import type { Plan } from "../../plan.js";
import type { Measurement } from "../measure.js";
import type { Baseline, Check } from "../result.js";
import { NEEDS_MODEL, outcomes } from "./outcome.js";
import { beats } from "./text-baselines.js";

const SEEDS = 3;

/** For each layer and position, each group's accuracy with untrained weights, averaged over seeds. */
export async function measureRandomWeights(plan: Plan, model: Model): Promise<Float64Array[]> {
  const { design, task } = plan;
  const { labels, groups, folds } = design;
  const averages: Float64Array[] = [];
  for (let draw = 0; draw < SEEDS; draw++) {
    const random = model.withRandomWeights((design.seed + draw) % 2 ** 32);
    const { residuals } = await random
      .run(design.dataset.rows, { ...plan.read, ...task.forwarded })
      .finally(() => random.dispose());
    const readings = splitLayers(residuals, labels.length);
    for (const [index, reading] of readings.entries()) {
      const probe = createProbe(plan.probe, featuresOf(reading), labels, task.quiet);
      const { scores } = await probe.heldOut(folds.ofRow);
      averages[index] ??= new Float64Array(design.groupCount);
      for (const [group, accuracy] of groupAccuracies(scores, labels, groups).entries()) {
        averages[index][group] += accuracy / SEEDS;
      }
      await task.step(`Probing random weights ${draw + 1} of ${SEEDS}`, index + 1, readings.length);
    }
  }
  return averages;
}

export function describeRandomWeights(design: Design, perGroup: Float64Array): Baseline {
  const accuracy = mean(perGroup);
  const interval = wilson(accuracy, countGroups(design.labels, design.groups).withRarerLabel);
  return { description: BASELINE_MEANINGS.randomWeights, accuracy, interval };
}

export function checkRandomWeights(
  design: Design,
  layer: Measurement,
  random: Float64Array | "imported" | "not-needed",
  level: number,
): Check {
  const outcome = outcomes("random-weights", "Random weights");
  if (random === "imported") return outcome("not-applicable", NEEDS_MODEL);
  if (random === "not-needed") {
    return outcome("not-run", "It is run only when some layer beats the text baselines.");
  }
  const score = `The same model with random weights scores ${percent(mean(random))}`;
  return beats(design, layer.perGroup, random, level)
    ? outcome("passed", `${score}, and this layer beats it.`)
    : outcome("failed", `${score}, and this layer is not reliably better.`);
}
