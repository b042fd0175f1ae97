import { canTrain, indicesByKey, LEFT_OUT, type Probe } from "../../../stats/index.js";
import { counted, withInterval } from "../../../wording/format.js";
import type { Design } from "../../design.js";
import { accuracyOn, againstChance, estimate } from "../../estimate.js";
import type { Check, Metrics, TransferColumn, TransferEstimate } from "../result.js";
import { outcomes } from "./outcome.js";

const MIN_VALUES = 3;
const MAX_FOLDS = 50;
const MAX_FOLDS_OF_MANY_ROWS = 10;

export interface TransferPlan {
  column: string;
  /** The rows of each value. */
  rowsByValue: Map<string, number[]>;
  folds: Int32Array;
  groupsLeftOut: number;
}

export function columnNames({ dataset }: Design): string[] {
  return [...new Set(dataset.rows.flatMap((row) => Object.keys(row.columns)))];
}

/**
 * Holds out one value at a time. A group with an empty cell is left out, and so is one whose rows
 * disagree: holding out either value would leave part of it to train on.
 */
export function planColumn({ dataset, groups }: Design, column: string): TransferPlan {
  const cells = dataset.rows.map((row) => row.columns[column] ?? "");
  const valueOfGroup = new Map<number, string>();
  for (const [row, cell] of cells.entries()) {
    const earlier = valueOfGroup.get(groups[row]) ?? cell;
    valueOfGroup.set(groups[row], earlier === cell ? cell : "");
  }
  const rowsByValue = indicesByKey(Array.from(groups, (group) => valueOfGroup.get(group) ?? ""));
  rowsByValue.delete("");

  // Every fold is a refit, so with very many values several are held out at once.
  const mostFolds = cells.length > 1000 ? MAX_FOLDS_OF_MANY_ROWS : MAX_FOLDS;
  const folds = new Int32Array(cells.length).fill(LEFT_OUT);
  for (const [index, rows] of [...rowsByValue.values()].entries()) {
    for (const row of rows) folds[row] = index % mostFolds;
  }
  const groupsLeftOut = [...valueOfGroup.values()].filter((value) => value === "").length;
  return { column, rowsByValue, folds, groupsLeftOut };
}

/** Every column with 3 to G/2 values that leaves both labels to train on. */
export function planTransfers(design: Design): TransferPlan[] {
  return columnNames(design)
    .map((column) => planColumn(design, column))
    .filter(({ rowsByValue: { size } }) => size >= MIN_VALUES && size <= design.groupCount / 2)
    .filter((plan) => canTrain(design.labels, plan.folds));
}

export function describeTransfer(plan: TransferPlan): TransferColumn {
  const values = [...plan.rowsByValue].map(([value, rows]) => ({ value, rows: rows.length }));
  return { column: plan.column, values, groupsLeftOut: plan.groupsLeftOut };
}

export async function measureTransfer(
  probe: Probe,
  design: Design,
  plan: TransferPlan,
): Promise<TransferEstimate> {
  const { scores } = await probe.heldOut(plan.folds);
  const sets = [...plan.rowsByValue.values()];
  const byValue = sets.map((rows) => accuracyOn(design, scores, rows));
  return { ...estimate(design, scores, sets.flat()), byValue };
}

export function transferAdvice({ groupCount }: Design): string {
  const most = Math.min(Math.floor(groupCount / 2), MAX_FOLDS);
  const values = most > MIN_VALUES ? `${MIN_VALUES} to ${most}` : `${MIN_VALUES} or more`;
  return (
    `Add a column such as topic, source or phrasing, with ${values} different values and one ` +
    "value for each pair or group. Each value is then held out in turn."
  );
}

export function checkTransfers(
  design: Design,
  plans: readonly TransferPlan[],
  figures: Metrics,
): Check[] {
  if (plans.length === 0) {
    return [outcomes("transfer", "Transfer")("not-run", transferAdvice(design))];
  }
  return plans.map(({ column, rowsByValue, groupsLeftOut }) => {
    const found = figures.details.transfer[column];
    const leftOut = ` This leaves out ${counted(groupsLeftOut, "group")} whose value is empty or mixed.`;
    const reason =
      `${withInterval(found)} on unseen values of ${column}, over ${rowsByValue.size} values.` +
      (groupsLeftOut > 0 ? leftOut : "");
    return outcomes("transfer", `Transfer across ${column}`)(againstChance(found), reason);
  });
}
