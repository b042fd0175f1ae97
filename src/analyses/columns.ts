import { indicesByKey, LEFT_OUT } from "../stats/index.js";
import type { Design } from "./design.js";
export const MAX_COLUMN_FOLDS = 50;
const MAX_FOLDS_OF_MANY_ROWS = 10;

/** A column whose values are held out one at a time. */
export interface TransferColumn {
  column: string;
  values: { value: string; rows: number }[];
  /** Groups with an empty cell, which this check leaves out. */
  groupsLeftOut: number;
}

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
  const maxFolds = cells.length > 1000 ? MAX_FOLDS_OF_MANY_ROWS : MAX_COLUMN_FOLDS;
  const folds = new Int32Array(cells.length).fill(LEFT_OUT);
  for (const [index, rows] of [...rowsByValue.values()].entries()) {
    for (const row of rows) folds[row] = index % maxFolds;
  }
  const groupsLeftOut = [...valueOfGroup.values()].filter((value) => value === "").length;
  return { column, rowsByValue, folds, groupsLeftOut };
}

export function summariseColumn(plan: TransferPlan): TransferColumn {
  const values = [...plan.rowsByValue].map(([value, rows]) => ({ value, rows: rows.length }));
  return { column: plan.column, values, groupsLeftOut: plan.groupsLeftOut };
}
