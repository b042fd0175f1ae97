import { changesAnswer } from "../../behaviour.js";
import { estimate, MIN_GROUPS, rowsOfPairs } from "../../design.js";
import type { Control } from "./control.js";
import { againstChance, eachLayer } from "./control.js";

/** With fewer answers that change, the unchanged pairs are all but the whole data. */
const MIN_FLIPPED_SHARE = 0.1;

/** Does the probe still work on the pairs that the model gives the same answer to? */
export const unchangedAnswers: Control<"unchanged-answers"> = {
  kind: "unchanged-answers",
  mustPass: "none",
  start({ design, pass, behaviour }) {
    const answered = behaviour?.flips && pass?.answered;
    const pairs =
      (answered && design.pairs?.filter((pair) => !changesAnswer(pair, answered))) ?? [];
    const judge = eachLayer(({ metrics: { details } }) => {
      if (behaviour?.gap === null) return { status: "not-run", code: "no-answer" };
      if (!design.pairs) return { status: "not-applicable", code: "needs-pairs" };
      const evidence = { pairs: pairs.length };
      if (!details.answerMatched) return { status: "not-run", code: "needs-more-pairs", evidence };
      if (pairs.length > (1 - MIN_FLIPPED_SHARE) * design.pairs.length) {
        return { status: "inconclusive", code: "few-flips", evidence };
      }
      return { status: againstChance(design, details.answerMatched), evidence };
    });
    return {
      metrics({ scores }) {
        const found =
          pairs.length < MIN_GROUPS ? null : estimate(design, scores, rowsOfPairs(pairs));
        return { answerMatched: found?.accuracy ?? null, details: { answerMatched: found } };
      },
      judge: (layers) => (behaviour ? judge(layers) : layers.map(() => ({ outcomes: [] }))),
    };
  },
};
