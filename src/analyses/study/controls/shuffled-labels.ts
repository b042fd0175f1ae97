import type { ShuffleTest } from "../../../stats/index.js";
import { ALPHA, familyP } from "../../../stats/index.js";
import type { Control } from "./control.js";
/** Does the probe do better on the real labels than the best layer does on shuffled ones? */
export const shuffledLabels: Control<"shuffled-labels", ShuffleTest> = {
  kind: "shuffled-labels",
  failure: "no-signal",
  start: ({ design, task }) => ({
    measure: ({ features }) => design.shuffler().test(features, task.quiet),
    judge(layers) {
      const pValues = familyP(layers.map(({ measured }) => measured.separations));
      return layers.map(({ measured: { separations, band }, metrics }, index) => {
        const p = pValues[index];
        const isAtChance = Math.min(metrics.accuracy, metrics.auroc) <= design.target.chance;
        const status = p <= ALPHA && !isAtChance ? "passed" : "failed";
        return {
          outcomes: [
            { status, ...(isAtChance && p <= ALPHA && { code: "at-chance" }), evidence: { p } },
          ],
          keys: { p, separation: separations[0], shuffled: band },
        };
      });
    },
  }),
};
