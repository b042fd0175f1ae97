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
      return layers.map(({ measured: { separations, band } }, index) => {
        const p = pValues[index];
        return {
          outcomes: [{ status: p <= ALPHA ? "passed" : "failed", evidence: { p } }],
          keys: { p, separation: separations[0], shuffled: band },
        };
      });
    },
  }),
};
