import { estimate } from "../../design.js";
import { planMatched } from "../../matched-pairs.js";
import type { Control } from "./control.js";
import { againstChance, eachLayer } from "./control.js";
/** Does the probe still work on the pairs that the model continues in the same way? */
export const matchedOutputs: Control<"matched-outputs"> = {
  kind: "matched-outputs",
  mustPass: "none",
  start({ design, pass }) {
    const plan = design.pairs && pass && planMatched(design, design.pairs, pass.continuations);
    return {
      keys: { matched: plan?.outputs ?? null },
      metrics({ scores }) {
        const found = plan ? estimate(design, scores, plan.test) : null;
        return { outputMatched: found?.accuracy ?? null, details: { outputMatched: found } };
      },
      judge: eachLayer(({ metrics: { details } }) =>
        details.outputMatched
          ? {
              status: plan?.outputs.filler
                ? "inconclusive"
                : againstChance(design, details.outputMatched),
            }
          : { status: "not-applicable", code: design.pairs ? "needs-model" : "needs-pairs" },
      ),
    };
  },
};
