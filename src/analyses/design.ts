import { z } from "zod";
import type { Dataset } from "../data/dataset.js";
import { InputError } from "../errors.js";
import { expecting, parse, TEXT } from "../options.js";
import type { Estimate, Numbers, Shuffler, Target } from "../stats/index.js";
import {
  countGroups,
  type Folds,
  indicesByKey,
  mean,
  mergeGroups,
  pick,
  twoLabels,
} from "../stats/index.js";
import type { DataSummary, Findings, FoldSettings } from "./result.js";

export const MIN_GROUPS = 10;
export const MIN_OF_A_LABEL = 5;
export const COMFORTABLE_GROUPS = 30;

/** Two twins, as indices of rows. */
export interface Pair {
  name: string;
  negative: number;
  positive: number;
}

/** The counts of a dataset that is too small for a verdict. */
export interface Shortfall {
  groups: number;
  /** How many groups hold each label, by its name. */
  holding: [label: string, groups: number][];
}

/** A dataset as numbers: what belongs together, and what is held out together. */
export interface Design {
  dataset: Dataset;
  seed: number;
  target: Target;
  /** For the checks that compare a positive prompt with a negative one. */
  labels: Int32Array;
  /** Each row's group, numbered from 0, after merging those that share a text. */
  groups: Int32Array;
  groupCount: number;
  folds: Folds;
  /** The shuffles that every layer of every model shares, drawn when first needed. */
  shuffler(): Shuffler;
  decoyGroups: Int32Array;
  decoyFolds: Int32Array;
  /** Null unless every row has one twin, of the other label. */
  pairs: Pair[] | null;
  shortfall: Shortfall | null;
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
  if (Math.min(...holding) < 2) {
    throw new InputError(
      "A probe needs each label in at least 2 separate groups, but the data has " +
        `${holding[0]} with "${negative}" and ${holding[1]} with "${positive}". ` +
        "Rows that share a group or a text count as one group. Add more prompts.",
    );
  }

  const target = twoLabels(labels);
  const groupCount = countGroups(labels, groups).groups;
  const folds = target.assignFolds(groups, seed);
  const isTooFew = groupCount < MIN_GROUPS || Math.min(...holding) < MIN_OF_A_LABEL;
  let shuffler: Shuffler | undefined;
  const decoyRows = rowsOfDecoys(dataset);
  return {
    dataset,
    seed,
    target,
    labels,
    groups,
    groupCount,
    folds,
    shuffler: () => (shuffler ??= target.shuffle(groups, folds.ofRow, seed)),
    decoyGroups: decoyRows.map((row) => groups[row]),
    decoyFolds: decoyRows.map((row) => folds.ofRow[row]),
    pairs: findPairs(dataset),
    shortfall: isTooFew
      ? {
          groups: groupCount,
          holding: [
            [negative, holding[0]],
            [positive, holding[1]],
          ],
        }
      : null,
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

/** Held-out accuracy on `rows`. Default: all. */
export function estimate(
  { target, groups }: Design,
  scores: Numbers,
  rows?: readonly number[],
): Estimate {
  return target.estimate(scores, groups, rows);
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

export function summariseFolds({ folds, groupCount, pairs }: Design): Findings<FoldSettings> {
  const isPairEach = folds.count === pairs?.length;
  const leavesOneOut = isPairEach || folds.count === groupCount;
  const foldUnit = isPairEach || (pairs && !leavesOneOut) ? "pair" : "group";
  return { folds: folds.count, foldUnit, leavesOneOut };
}

/**
 * For each group that has decoys, the mean of a value over its negatives, decoys and positives.
 * A group that lacks a label takes that label's mean over all rows.
 */
export function decoyTriples(design: Design, values: Numbers, decoyValues: Numbers) {
  const { labels, groups, decoyGroups } = design;
  const rowsByGroup = indicesByKey(groups);
  const rowsByLabel = indicesByKey(labels);
  const overall = [0, 1].map((label) => mean(pick(values, rowsByLabel.get(label) ?? [])));
  return [...indicesByKey(decoyGroups)].map(([group, decoys]) => {
    const [negative, positive] = [0, 1].map((label) => {
      const rows = (rowsByGroup.get(group) ?? []).filter((row) => labels[row] === label);
      return rows.length > 0 ? mean(pick(values, rows)) : overall[label];
    });
    return { negative, decoy: mean(pick(decoyValues, decoys)), positive };
  });
}

/** A text that occurs more than once. `conflicting`: under both labels. */
export interface Duplicate {
  text: string;
  ids: string[];
  conflicting: boolean;
}

export function findDuplicates({ dataset }: Design): Duplicate[] {
  const prompts = [...dataset.rows, ...dataset.decoys.map((decoy) => ({ ...decoy, label: 0 }))];
  return [...indicesByKey(prompts.map(({ text }) => text))]
    .filter(([, members]) => members.length > 1)
    .map(([text, members]) => ({
      text,
      ids: members.map((member) => prompts[member].id),
      conflicting: new Set(members.map((member) => prompts[member].label)).size > 1,
    }));
}
