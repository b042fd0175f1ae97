import { z } from "zod";
import { contentsOf, promptKey, ROLES } from "../conversation.js";
import { measuredColumns } from "../data/columns/measured.js";
import { findColumns } from "../data/columns/names.js";
import { columnNames, type Dataset, type NamedPrompt, namedPrompt } from "../data/dataset.js";
import { InputError, suggestion } from "../errors.js";
import { expecting, parse, TEXT } from "../options.js";
import type { Estimate, Guards, Numbers, Shuffler, Target } from "../stats/index.js";
import {
  countGroups,
  type Folds,
  guardByWords,
  indicesByKey,
  mean,
  mergeGroups,
  pick,
  twoLabels,
} from "../stats/index.js";
import type { DataSummary, Findings, FoldSettings } from "./result.js";
import { wordsOf } from "./words.js";

export const MIN_GROUPS = 10;
export const MIN_OF_A_LABEL = 5;
export const COMFORTABLE_GROUPS = 30;
/** With fewer of its rows in pairs, data is not taken for pairs. */
const MIN_PAIRED_SHARE = 0.75;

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
  /** Set when related rows lie on both sides of the folds. It guards those, and any others. */
  guard?(folds: Numbers): Guards;
  guards?: Guards;
  /** The other columns, but for those that the user ignores and those that are `measured`. */
  columns: string[];
  /** A model's answers, saved by an earlier study. They are outcomes, and no trait of a prompt. */
  measured: string[];
  /** The shuffles that every layer of every model shares, drawn when first needed. */
  shuffler(): Shuffler;
  decoyGroups: Int32Array;
  decoyFolds: Int32Array;
  /** Null unless most rows have one twin, of the other label. The rest are in no pair. */
  pairs: Pair[] | null;
  shortfall: Shortfall | null;
}

const PROMPT = z.object({
  id: TEXT,
  text: TEXT,
  group: TEXT,
  messages: expecting(
    "a list of turns",
    z.array(
      z.object({ role: expecting(`one of ${ROLES.join(", ")}`, z.enum(ROLES)), content: TEXT }),
    ),
  ).optional(),
});

const DATASET = expecting(
  "what readDataset returns",
  z.object({
    rows: expecting(
      "a list of rows",
      z.array(
        PROMPT.extend({
          label: expecting("0 or 1", z.literal([0, 1])),
          columns: z.object({}),
        }),
      ),
    ),
    decoys: expecting("a list", z.array(PROMPT)),
    labels: z.object({ negative: TEXT, positive: TEXT }),
    roles: z.object({}),
    files: expecting("a list", z.array(z.object({ path: TEXT }))),
    warnings: expecting("a list", z.array(TEXT)),
  }),
);

export function planDesign(dataset: Dataset, seed = 0, ignore: readonly string[] = []): Design {
  parse(DATASET, dataset, "dataset");
  checkTurns(dataset);
  const { rows } = dataset;
  const labels = Int32Array.from(rows, (row) => row.label);
  const names = rows.map((row) => row.group);
  const groups = mergeGroups(names, rows.map(promptKey));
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
  const decoyRows = rowsOfDecoys(dataset);
  return {
    dataset,
    seed,
    target,
    labels,
    groups,
    groupCount,
    folds,
    ...columnsBut(dataset, ignore),
    shuffler: once(() => target.shuffle(groups, folds.ofRow, seed)),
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

/** A program may edit the `text` of a row that was read from columns, but the model reads its turns. */
function checkTurns({ rows, decoys }: Dataset): void {
  const unspaced = (text: string) => text.replace(/\s+/g, "");
  for (const { id, text, messages, origin } of [...rows, ...decoys]) {
    if (!origin || !messages || unspaced(text) === unspaced(contentsOf(messages))) continue;
    throw new InputError(
      `The text of "${id}" is not what its messages hold. Change both, or remove its messages.`,
    );
  }
}

/** The same design, in which no probe sees the groups that share its fold's rarest words. */
export function withGuards(design: Design): Design {
  const { dataset, target, groups, folds, seed } = design;
  const guard = guardByWords(groups, (row) => wordsOf(dataset.rows[row].text));
  const guards = guard(folds.ofRow);
  return {
    ...design,
    guard,
    guards,
    shuffler: once(() => target.shuffle(groups, folds.ofRow, seed, guards)),
  };
}

export function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

function columnsBut(
  { rows }: Dataset,
  ignore: readonly string[],
): Pick<Design, "columns" | "measured"> {
  const names = columnNames(rows);
  const all = [...names];
  for (const typed of ignore) {
    const matches = findColumns(all, [typed]);
    if (matches.length === 0) {
      const known = all.length > 0 ? ` The other columns are ${all.join(", ")}.` : "";
      throw new InputError(
        `The data has no other column "${typed}" to ignore.${suggestion(typed, all) || known}`,
      );
    }
    for (const name of matches) names.delete(name);
  }
  const measured = measuredColumns(all).filter((name) => names.has(name));
  return { columns: [...names.difference(new Set(measured))], measured };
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
    if (members.length !== 2 || negative === undefined || positive === undefined) continue;
    pairs.push({ name, negative, positive });
  }
  return 2 * pairs.length >= MIN_PAIRED_SHARE * rows.length ? pairs : null;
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
export function promptsOf({ rows, decoys }: Dataset): NamedPrompt[] {
  return [...rows, ...decoys].map(namedPrompt);
}

export function summariseData({ dataset, labels, groupCount }: Design): DataSummary {
  const positives = labels.filter((label) => label === 1).length;
  return {
    design: dataset.design,
    labels: dataset.labels,
    roles: dataset.roles,
    files: dataset.files,
    options: dataset.options,
    rows: labels.length,
    groups: groupCount,
    negatives: labels.length - positives,
    positives,
    decoys: dataset.decoys.length,
  };
}

export function summariseFolds({ folds, groupCount, pairs }: Design): Findings<FoldSettings> {
  const isPairEach =
    folds.count === pairs?.length ||
    (pairs !== null && folds.count === groupCount && groupCount > pairs.length);
  const leavesOneOut = isPairEach || folds.count === groupCount;
  const foldUnit = isPairEach || (pairs && !leavesOneOut) ? "pair" : "group";
  return { folds: folds.count, foldUnit, leavesOneOut };
}

/** For each group that has decoys: its number, and the mean of a value over each kind of prompt. */
export interface DecoyTriple {
  group: number;
  negative: number;
  decoy: number;
  positive: number;
}

/** A group that lacks a label takes that label's mean over all rows. */
export function decoyTriples(design: Design, values: Numbers, decoyValues: Numbers): DecoyTriple[] {
  const { labels, groups, decoyGroups } = design;
  const rowsByGroup = indicesByKey(groups);
  const rowsByLabel = indicesByKey(labels);
  const overall = [0, 1].map((label) => mean(pick(values, rowsByLabel.get(label) ?? [])));
  return [...indicesByKey(decoyGroups)].map(([group, decoys]) => {
    const [negative, positive] = [0, 1].map((label) => {
      const rows = (rowsByGroup.get(group) ?? []).filter((row) => labels[row] === label);
      return rows.length > 0 ? mean(pick(values, rows)) : overall[label];
    });
    return { group, negative, decoy: mean(pick(decoyValues, decoys)), positive };
  });
}

/** A text that occurs more than once. `conflicting`: under both labels. */
export interface Duplicate {
  text: string;
  ids: string[];
  conflicting: boolean;
}

/** Whether copies are the one twin of several pairs in a group, as a right answer is to each wrong one. */
function isSharedTwin(copies: readonly { group: string; label: number; pair?: string }[]): boolean {
  const [first] = copies;
  const isAlike = copies.every(
    ({ group, label }) => group === first.group && label === first.label,
  );
  return isAlike && new Set(copies.map(({ pair }) => pair)).size === copies.length;
}

export function findDuplicates({ dataset }: Design): Duplicate[] {
  const prompts = [...dataset.rows, ...dataset.decoys.map((decoy) => ({ ...decoy, label: 0 }))];
  return [...indicesByKey(prompts.map(promptKey)).values()]
    .filter((members) => members.length > 1 && !isSharedTwin(members.map((at) => prompts[at])))
    .map((members) => ({
      text: prompts[members[0]].text,
      ids: members.map((member) => prompts[member].id),
      conflicting: new Set(members.map((member) => prompts[member].label)).size > 1,
    }));
}
