import { ALPHA, countGroups, mean, wilson } from "../../../stats/index.js";
import { featuresOf, splitLayers } from "../../layers.js";
import type { Plan } from "../../plan.js";
import { probeFeatures } from "../../plan.js";
import type { ModelPass } from "../source.js";
import type { Control, MeasuredLayer, Outcome } from "./control.js";
import { pOfBeating } from "./control.js";

const DRAWS = 3;

/** Does the layer beat the same layer of an untrained model? That takes passes, so it is run last. */
export const randomWeights: Control<"random-weights"> = {
  kind: "random-weights",
  failure: "not-above-baselines",
  start: (study) => ({
    async judge(layers) {
      const { design, source } = study;
      const skip = (outcome: Outcome) =>
        layers.map(() => ({ outcomes: [outcome], keys: { randomWeights: null } }));
      if (!source?.pass) return skip({ status: "not-applicable", code: "needs-model" });
      const isAhead = ({ checks }: MeasuredLayer) =>
        checks.some(({ kind, status }) => kind === "text-baselines" && status === "passed");
      if (design.shortfall || !layers.some(isAhead))
        return skip({ status: "not-run", code: "not-needed" });

      const untrained = await probeUntrained(study, source.pass);
      const { withRarerLabel } = countGroups(design.labels, design.groups);
      return layers.map(({ scores }, index) => {
        const accuracy = mean(untrained[index]);
        const p = pOfBeating(design, scores, untrained[index]);
        return {
          outcomes: [{ status: p <= ALPHA / layers.length ? "passed" : "failed", evidence: { p } }],
          keys: { randomWeights: accuracy },
          baselines: { randomWeights: { accuracy, interval: wilson(accuracy, withRarerLabel) } },
        };
      });
    },
  }),
};

/** For each layer and position, each group's accuracy with random weights, averaged over draws. */
async function probeUntrained(
  plan: Plan,
  { model, prompts, read }: ModelPass,
): Promise<Float64Array[]> {
  const { design, task } = plan;
  const rowCount = design.labels.length;
  const averages: Float64Array[] = [];
  for (let draw = 0; draw < DRAWS; draw++) {
    const random = model.withRandomWeights((design.seed + draw) % 2 ** 32);
    const { residuals } = await random
      .run(prompts.slice(0, rowCount), { ...read, ...task.forwarded })
      .finally(() => random.dispose());
    const layers = splitLayers(residuals, rowCount);
    for (const [index, layer] of layers.entries()) {
      const { scores } = await probeFeatures(plan, featuresOf(layer));
      averages[index] ??= new Float64Array(design.groupCount);
      for (const [group, accuracy] of design.target.byGroup(scores, design.groups).entries()) {
        averages[index][group] += accuracy / DRAWS;
      }
      await task.step(`Probing random weights ${draw + 1} of ${DRAWS}`, index + 1, layers.length);
    }
  }
  return averages;
}
