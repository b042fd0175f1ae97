import { canTrain } from "../../../stats/index.js";
import type { TransferPlan } from "../../columns.js";
import { columnNames, planColumn } from "../../columns.js";
import type { Design } from "../../design.js";
import { estimate } from "../../design.js";
import type { Control, TransferEstimate } from "./control.js";
import { againstChance } from "./control.js";
export const MIN_VALUES = 3;

/** Every column with 3 to G/2 values that leaves both labels to train on. */
export function planTransfers(design: Design): TransferPlan[] {
  return columnNames(design)
    .map((column) => planColumn(design, column))
    .filter(({ rowsByValue: { size } }) => size >= MIN_VALUES && size <= design.groupCount / 2)
    .filter((plan) => canTrain(design.labels, plan.folds));
}

/** Does the probe still work on a kind of prompt that it was never trained on? */
export const transfer: Control<"transfer"> = {
  kind: "transfer",
  start({ design }) {
    const plans = planTransfers(design);
    return {
      async metrics({ probe }) {
        const found: [string, TransferEstimate][] = [];
        for (const { column, folds, rowsByValue } of plans) {
          const { scores } = await probe.heldOut(folds);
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
          const outcomes = plans.map(({ column }) => ({
            status: againstChance(design, details.transfer[column]),
            subject: column,
          }));
          return {
            outcomes: plans.length > 0 ? outcomes : [{ status: "not-run", code: "needs-column" }],
          };
        }),
    };
  },
};
