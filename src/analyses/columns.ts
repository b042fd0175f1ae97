import { crc32 } from "node:zlib";
import type { Guards } from "../stats/index.js";
import {
  countGroups,
  createRandom,
  indicesByKey,
  LEFT_OUT,
  likenessP,
  pick,
  range,
  rowsByFold,
} from "../stats/index.js";
import type { Design } from "./design.js";
import { MIN_OF_A_LABEL } from "./design.js";
import { wordsOf } from "./words.js";
export const MAX_COLUMN_FOLDS = 50;
const MAX_FOLDS_OF_MANY_ROWS = 10;
export const MIN_VALUES = 3;
const MIN_ROWS_OF_A_VALUE = 4;
/** A column counts when groups that share a value are this reliably more alike than others. */
const LIKENESS_LEVEL = 0.01;
/** That is judged on a sample of about this many groups. */
const LIKENESS_SAMPLE = 400;
const WORD_BUCKETS = 1024;

/** A column whose values are held out one at a time. */
export interface TransferColumn {
  column: string;
  values: { value: string; rows: number }[];
  /** Groups with an empty cell, which this check leaves out. */
  groupsLeftOut: number;
  /** Its values differ within groups, so each was held out with all the groups that it touches. */
  cutsAcross?: boolean;
}

export interface TransferPlan {
  column: string;
  /** The rows of each value. */
  rowsByValue: Map<string, number[]>;
  folds: Int32Array;
  groupsLeftOut: number;
  cutsAcross: boolean;
  guards?: Guards;
}

/** Which columns are held out, and why others with a fitting number of values are not. */
export interface ColumnChoice {
  heldOut: TransferPlan[];
  skipped: { column: string; code: "sparse" | "unalike" | "too-little-left" }[];
}

export function cellsOf({ dataset }: Design, column: string): string[] {
  return dataset.rows.map((row) => row.columns[column] ?? "");
}

/** Within a few large groups, a column can have more values than G/2 and many rows of each. */
export function mostValuesWithinGroups({ groupCount, labels }: Design): number {
  return Math.max(groupCount / 2, labels.length / MIN_ROWS_OF_A_VALUE);
}

/**
 * Holds out one value at a time. A group with an empty cell is left out, and so is one whose rows
 * disagree: holding out either value would leave part of it to train on.
 */
export function planColumn(design: Design, column: string): TransferPlan {
  const { groups } = design;
  const cells = cellsOf(design, column);
  const valueOfGroup = new Map<number, string>();
  for (const [row, cell] of cells.entries()) {
    const earlier = valueOfGroup.get(groups[row]) ?? cell;
    valueOfGroup.set(groups[row], earlier === cell ? cell : "");
  }
  return planValues(
    design,
    column,
    Array.from(groups, (group) => valueOfGroup.get(group) ?? ""),
  );
}

function planValues(
  { groups, groupCount }: Design,
  column: string,
  cells: readonly string[],
): TransferPlan {
  const rowsByValue = indicesByKey(cells);
  rowsByValue.delete("");
  // Every fold is a refit, so with very many values several are held out at once.
  const maxFolds = cells.length > 1000 ? MAX_FOLDS_OF_MANY_ROWS : MAX_COLUMN_FOLDS;
  const folds = new Int32Array(cells.length).fill(LEFT_OUT);
  for (const [index, rows] of [...rowsByValue.values()].entries()) {
    for (const row of rows) folds[row] = index % maxFolds;
  }
  const covered = new Set(groups.filter((_, row) => cells[row] !== "")).size;
  const touched = [...rowsByValue.values()].reduce(
    (sum, rows) => sum + new Set(pick(groups, rows)).size,
    0,
  );
  return {
    column,
    rowsByValue,
    folds,
    groupsLeftOut: groupCount - covered,
    cutsAcross: touched > covered,
  };
}

/** An empty cell takes its group's value, if the group has only one. */
function filledCells(design: Design, column: string): string[] {
  const cells = cellsOf(design, column);
  for (const rows of indicesByKey(design.groups).values()) {
    const values = new Set(rows.map((row) => cells[row]));
    values.delete("");
    if (values.size === 1) for (const row of rows) [cells[row]] = values;
  }
  return cells;
}

/**
 * The columns to hold out: those with 3 to G/2 values, or more within groups, that cover half the
 * groups and say something about the text. They may do so in its words or, where a model gives
 * `meaningOf` each row, in its meaning.
 */
export function chooseColumns(
  design: Design,
  meaningOf?: (row: number) => ArrayLike<number>,
): ColumnChoice {
  const views = [(row: number) => wordVector(design, row), ...(meaningOf ? [meaningOf] : [])];
  const choice: ColumnChoice = { heldOut: [], skipped: [] };
  for (const column of design.columns) {
    const plan = planValues(design, column, filledCells(design, column));
    const { size } = plan.rowsByValue;
    const most = plan.cutsAcross ? mostValuesWithinGroups(design) : design.groupCount / 2;
    if (size < MIN_VALUES || size > most) continue;
    const skip = (code: ColumnChoice["skipped"][number]["code"]) =>
      choice.skipped.push({ column, code });
    if (plan.groupsLeftOut > design.groupCount / 2) skip("sparse");
    else if (!views.some((vectorOf) => areAlike(design, plan, vectorOf))) skip("unalike");
    else {
      const guarded = { ...plan, guards: guardsOf(design, plan) };
      if (leavesEnough(design, guarded)) choice.heldOut.push(guarded);
      else skip("too-little-left");
    }
  }
  return choice;
}

/** The rest of each group that a fold touches, and the design's own guards. */
function guardsOf(
  { groups, guard }: Design,
  { folds, cutsAcross }: TransferPlan,
): Guards | undefined {
  const byWords = guard?.(folds);
  if (!cutsAcross) return byWords;
  return new Map(
    [...rowsByFold(folds)].map(([fold, rows]) => {
      const touched = new Set(pick(groups, rows));
      const rest = range(groups.length).filter((row) => touched.has(groups[row]));
      return [fold, rest.concat(byWords?.get(fold) ?? [])];
    }),
  );
}

/** Whether each fold leaves both labels to train on: in several groups, where values cut across. */
function leavesEnough(
  { labels, groups }: Design,
  { folds, guards, cutsAcross }: TransferPlan,
): boolean {
  return [...rowsByFold(folds).keys()].every((fold) => {
    const guarded = new Set(guards?.get(fold));
    const rows = range(folds.length).filter(
      (row) => folds[row] !== fold && folds[row] !== LEFT_OUT && !guarded.has(row),
    );
    return (
      countGroups(pick(labels, rows), pick(groups, rows)).withRarerLabel >=
      (cutsAcross ? MIN_OF_A_LABEL : 1)
    );
  });
}

/** Batch numbers and notes fail this: holding out one of their values tests nothing new. */
function areAlike(
  { groups, seed }: Design,
  { rowsByValue }: TransferPlan,
  vectorOf: (row: number) => ArrayLike<number>,
): boolean {
  const random = createRandom(seed);
  const values = random.shuffle([...rowsByValue.values()]).slice(0, LIKENESS_SAMPLE / 2);
  const sets = values.map((rows) => {
    const members = [...indicesByKey(pick(groups, rows)).values()];
    return random
      .shuffle(members)
      .slice(0, Math.ceil(LIKENESS_SAMPLE / values.length))
      .map((own) => {
        const vectors = own.map((place) => vectorOf(rows[place]));
        return Float64Array.from(
          vectors[0],
          (_, i) => vectors.reduce((sum, vector) => sum + vector[i], 0) / own.length,
        );
      });
  });
  return likenessP(sets, seed) <= LIKENESS_LEVEL;
}

function wordVector({ dataset }: Design, row: number): Float64Array {
  const vector = new Float64Array(WORD_BUCKETS);
  for (const word of wordsOf(dataset.rows[row].text)) vector[crc32(word) % WORD_BUCKETS] = 1;
  return vector;
}

export function summariseColumn({
  column,
  rowsByValue,
  groupsLeftOut,
  cutsAcross,
}: TransferPlan): TransferColumn {
  const values = [...rowsByValue].map(([value, rows]) => ({ value, rows: rows.length }));
  return { column, values, groupsLeftOut, ...(cutsAcross && { cutsAcross }) };
}
