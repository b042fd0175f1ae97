import { z } from "zod";
import type { Dataset } from "../data/dataset.js";
import { InputError } from "../errors.js";
import { expecting, parse, TEXT } from "../options.js";
import { assignFolds, countGroups, type Folds, indicesByKey, mergeGroups } from "../stats/index.js";
import { counted } from "../wording/format.js";
import type { DataSummary } from "./result.js";

export const MIN_GROUPS = 10;
const MIN_OF_A_LABEL = 5;
const COMFORTABLE_GROUPS = 30;

/** Two twins, as indices of rows. */
export interface Pair {
  name: string;
  negative: number;
  positive: number;
}

/** A dataset as numbers: what belongs together, and what is held out together. */
export interface Design {
  dataset: Dataset;
  seed: number;
  labels: Int32Array;
  /** Each row's group, numbered from 0, after merging those that share a text. */
  groups: Int32Array;
  groupCount: number;
  folds: Folds;
  decoyGroups: Int32Array;
  decoyFolds: Int32Array;
  /** Null unless every row has one twin, of the other label. */
  pairs: Pair[] | null;
  /** Why no verdict can be given, if none can. */
  tooFew: string | null;
  /** The dataset's own come first. */
  warnings: string[];
}

const DATASET = expecting(
  "what readDataset returns",
  z.object({
    rows: expecting(
      "a list of rows",
      z.array(
        z.object({
          id: TEXT,
          text: TEXT,
          label: expecting("0 or 1", z.literal([0, 1])),
          group: TEXT,
          columns: z.object({}),
        }),
      ),
    ),
    decoys: expecting("a list", z.array(z.object({ id: TEXT, text: TEXT, group: TEXT }))),
    labels: z.object({ negative: TEXT, positive: TEXT }),
    roles: z.object({}),
    files: expecting("a list", z.array(z.object({ path: TEXT }))),
    warnings: expecting("a list", z.array(TEXT)),
  }),
);

export function planDesign(dataset: Dataset, seed = 0): Design {
  parse(DATASET, dataset, "dataset");
  const { rows } = dataset;
  const labels = Int32Array.from(rows, (row) => row.label);
  const names = rows.map((row) => row.group);
  const texts = rows.map((row) => row.text);
  const groups = mergeGroups(names, texts);
  const holding = [0, 1].map((label) => new Set(groups.filter((_, i) => labels[i] === label)).size);
  const { negative, positive } = dataset.labels;
  const tally = `${counted(holding[0], "group")} with "${negative}" and ${holding[1]} with "${positive}"`;
  if (Math.min(...holding) < 2) {
    throw new InputError(
      `A probe needs each label in at least 2 separate groups, but the data has ${tally}. ` +
        "Rows that share a group or a text count as one group. Add more prompts.",
    );
  }

  const groupCount = countGroups(labels, groups).groups;
  const folds = assignFolds(labels, groups, seed);
  const isTooFew = groupCount < MIN_GROUPS || Math.min(...holding) < MIN_OF_A_LABEL;
  const tooFew = isTooFew
    ? `A verdict needs ${MIN_GROUPS} pairs or groups, and ${MIN_OF_A_LABEL} with each ` +
      `label. The data has ${groupCount}: ${tally}.`
    : null;
  const decoyRows = rowsOfDecoys(dataset);
  return {
    dataset,
    seed,
    labels,
    groups,
    groupCount,
    folds,
    decoyGroups: decoyRows.map((row) => groups[row]),
    decoyFolds: decoyRows.map((row) => folds.ofRow[row]),
    pairs: findPairs(dataset),
    tooFew,
    warnings: [...dataset.warnings, ...sizeWarnings(new Set(names).size, groupCount, tooFew)],
  };
}

/** For each decoy, a row of the group that it travels with. */
function rowsOfDecoys({ rows, decoys }: Dataset): Int32Array {
  const rowOfGroup = new Map(rows.map((row, index) => [row.group, index]));
  return Int32Array.from(decoys, ({ id, group }) => {
    const row = rowOfGroup.get(group);
    if (row !== undefined) return row;
    throw new InputError(`Decoy "${id}" belongs to "${group}", but no row is in that group.`);
  });
}

function findPairs({ rows }: Dataset): Pair[] | null {
  const pairs: Pair[] = [];
  for (const [name, members] of indicesByKey(rows.map((row) => row.pair ?? row.group))) {
    const negative = members.find((row) => rows[row].label === 0);
    const positive = members.find((row) => rows[row].label === 1);
    if (members.length !== 2 || negative === undefined || positive === undefined) return null;
    pairs.push({ name, negative, positive });
  }
  return pairs;
}

function sizeWarnings(named: number, merged: number, tooFew: string | null): string[] {
  const warnings: string[] = [];
  if (merged < named) {
    warnings.push(
      `Some prompts have the same text, so they are held out together: ${named} groups count ` +
        `as ${merged}.`,
    );
  }
  if (tooFew) warnings.push(tooFew);
  else if (merged < COMFORTABLE_GROUPS) {
    warnings.push(
      `With only ${merged} pairs or groups the intervals are wide, and a real signal can be ` +
        `missed. Aim for ${COMFORTABLE_GROUPS} or more.`,
    );
  }
  return warnings;
}

/** The indices of the pairs in each group. Those are not independent, so they are resampled together. */
export function clustersOf({ groups }: Design, pairs: readonly Pair[]): number[][] {
  return [...indicesByKey(pairs.map((pair) => groups[pair.negative])).values()];
}

export function rowsOfPairs(pairs: readonly Pair[]): number[] {
  return pairs.flatMap((pair) => [pair.negative, pair.positive]);
}

/** The order of prompts in every pass and every array of residuals: the rows, then the decoys. */
export function promptsOf({ rows, decoys }: Dataset): { id: string; text: string }[] {
  return [...rows, ...decoys].map(({ id, text }) => ({ id, text }));
}

export function summariseData({ dataset, labels, groupCount }: Design): DataSummary {
  const positives = labels.filter((label) => label === 1).length;
  return {
    design: dataset.design,
    labels: dataset.labels,
    roles: dataset.roles,
    files: dataset.files,
    rows: labels.length,
    groups: groupCount,
    negatives: labels.length - positives,
    positives,
    decoys: dataset.decoys.length,
  };
}

export function describeFolds({ folds, groupCount, pairs }: Design): string {
  if (folds.count === pairs?.length) return "leave one pair out";
  if (folds.count === groupCount) return "leave one group out";
  const whole = pairs ? "pairs" : "groups";
  return `${folds.count} folds, stratified by label, with ${whole} kept whole`;
}
