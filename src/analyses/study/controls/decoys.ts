import { pAboveZero, shareFlagged } from "../../../stats/index.js";
import { decoyTriples } from "../../design.js";
import type { Control } from "./control.js";
import { eachLayer } from "./control.js";

/** A decoy may lie this share of the way from the negative prompt to the positive one. */
const TOLERATED_SHARE = 0.25;

/** Does the probe leave alone the look-alikes that lack the property? */
export const decoys: Control<"decoys"> = {
  kind: "decoys",
  failure: "fooled-by-decoys",
  start: ({ design }) => ({
    metrics({ scores, decoyScores }) {
      const flagged = (label: number) =>
        shareFlagged(scores.filter((_, row) => design.labels[row] === label));
      return {
        negativesFlagged: flagged(0),
        decoysFlagged: decoyScores.length > 0 ? shareFlagged(decoyScores) : null,
        positivesFlagged: flagged(1),
      };
    },
    judge: eachLayer(({ scores, decoyScores }, level) => {
      if (decoyScores.length === 0) {
        if (design.dataset.decoys.length > 0) return { status: "not-run", code: "needs-residuals" };
        return design.pairs
          ? { status: "not-run", code: "needs-decoys" }
          : { status: "not-applicable", code: "needs-pairs" };
      }
      const excess = decoyTriples(design, scores, decoyScores).map(
        ({ negative, decoy, positive }) =>
          decoy - negative - TOLERATED_SHARE * (positive - negative),
      );
      const pFooled = pAboveZero(excess, design.folds.count);
      const pSpared = pAboveZero(
        excess.map((value) => -value),
        design.folds.count,
      );
      const status = pFooled <= level ? "failed" : pSpared <= level ? "passed" : "inconclusive";
      return { status, evidence: { pFooled, pSpared } };
    }),
  }),
};
