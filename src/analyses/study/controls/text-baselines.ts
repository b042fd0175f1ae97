import { strongestFirst } from "../baselines/index.js";
import type { Control } from "./control.js";
import { eachLayer, pOfBeating } from "./control.js";
/** Does the layer beat every probe that sees only the text? */
export const textBaselines: Control<"text-baselines"> = {
  kind: "text-baselines",
  failure: "not-above-baselines",
  start({ design, baselines }) {
    const rivals = strongestFirst(baselines).map(({ name, scores }) => ({
      name,
      byGroup: design.target.byGroup(scores, design.groups),
    }));
    return {
      judge: eachLayer(({ scores }, level) => {
        const tests = rivals.map(({ name, byGroup }) => ({
          name,
          p: pOfBeating(design, scores, byGroup),
        }));
        const unbeaten = tests.find(({ p }) => p > level);
        const { name, p } = unbeaten ?? tests[0];
        return { status: unbeaten ? "failed" : "passed", subject: name, evidence: { p } };
      }),
    };
  },
};
