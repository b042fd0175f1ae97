import { ALPHA, pAboveZero } from "../../../stats/index.js";
import type { Design } from "../../design.js";
import { estimate } from "../../design.js";
import type { Control, Outcome, TransferEstimate } from "./control.js";
import { againstChance } from "./control.js";
/** Does the probe still work on a kind of prompt that it was never trained on? */
export const transfer: Control<"transfer"> = {
  kind: "transfer",
  mustPass: "one",
  start: ({ design, columns: { heldOut, skipped } }) => ({
    async metrics({ probe }) {
      const found: [string, TransferEstimate][] = [];
      for (const { column, folds, guards, rowsByValue } of heldOut) {
        const { scores } = await probe.heldOut(folds, [], guards);
        const sets = [...rowsByValue.values()];
        const byValue = sets.map((rows) => estimate(design, scores, rows).accuracy);
        found.push([column, { ...estimate(design, scores, sets.flat()), byValue }]);
      }
      return {
        transfer: Object.fromEntries(found.map(([column, { accuracy }]) => [column, accuracy])),
        details: { transfer: Object.fromEntries(found) },
      };
    },
    judge: (layers) =>
      layers.map(({ metrics: { details } }) => {
        const outcomes = heldOut.map(({ column }) =>
          judgeColumn(design, column, details.transfer[column]),
        );
        if (outcomes.length === 0) outcomes.push({ status: "not-run", code: "needs-column" });
        const unused = skipped.map(
          ({ column, code }): Outcome => ({ status: "not-applicable", subject: column, code }),
        );
        return { outcomes: [...outcomes, ...unused] };
      }),
  }),
};

/** Many rows of a few values are only a few tries, so passing also takes a t-test over the values. */
function judgeColumn(design: Design, column: string, found: TransferEstimate): Outcome {
  const leads = found.byValue.map((accuracy) => accuracy - design.target.chance);
  const p = pAboveZero(leads, { folds: leads.length });
  const status = againstChance(design, found);
  return {
    status: status === "passed" && p > ALPHA ? "inconclusive" : status,
    subject: column,
    evidence: { p },
  };
}
