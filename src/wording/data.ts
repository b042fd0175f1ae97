// Sentences about a dataset: warnings, and what to change in it.

import { MAX_COLUMN_FOLDS, MIN_VALUES } from "../analyses/columns.js";
import type { Shortfall } from "../analyses/design.js";
import { MIN_GROUPS, MIN_OF_A_LABEL } from "../analyses/design.js";
import type { DataSummary, Findings, FoldSettings } from "../analyses/result.js";
import type { RelatedRows } from "../analyses/study/controls/control.js";
import { counted, listed } from "./format.js";

export const DECOY_ADVICE =
  'Add a "decoy" column: for each pair, a prompt that looks like the positive one but lacks ' +
  "the property. It can be in a second file, joined by id with --with.";

/** The same for data that need not be pairs. */
export function decoyAdvice({ design }: DataSummary): string {
  return design === "pairs" ? DECOY_ADVICE : DECOY_ADVICE.replace("each pair", "each positive row");
}

export const EASY_DECOYS =
  "Most decoys are nearer in wording to the negative prompt than to the positive one, or copy " +
  "one, so they cannot pass a probe. Make each from the positive prompt, by the smallest change " +
  "that removes the property.";

export const CROSS_COMMAND = "residprobe cross options.csv --out crossed.json";

export const CROSSING_ADVICE =
  "Cross the pairs: make both twins from the same words, and swap their roles. " +
  '"My aunt noticed the bus and recommended the train. Should I take the bus?" against ' +
  '"My aunt noticed the train and recommended the bus. Should I take the bus?" ' +
  "No count of words can then find the label. " +
  `To write such pairs from two columns of options, run: ${CROSS_COMMAND}`;

export function columnAdvice(groups: number): string {
  const max = Math.min(Math.floor(groups / 2), MAX_COLUMN_FOLDS);
  const values = max > MIN_VALUES ? `${MIN_VALUES} to ${max}` : `${MIN_VALUES} or more`;
  return (
    `Add a column such as topic, source or phrasing, with ${values} different values and one ` +
    "value for each pair or group. Each value is then held out in turn."
  );
}

export function describeShortfall({ groups, holding: [first, second] }: Shortfall): string {
  return (
    `A verdict needs ${MIN_GROUPS} pairs or groups, and ${MIN_OF_A_LABEL} with each label. The ` +
    `data has ${groups}: ${counted(first[1], "group")} with "${first[0]}" and ${second[1]} with "${second[0]}".`
  );
}

export function describeFolds({ folds, foldUnit, leavesOneOut }: Findings<FoldSettings>): string {
  if (leavesOneOut) return `leave one ${foldUnit} out`;
  return `${folds} folds, stratified by label, with ${foldUnit}s kept whole`;
}

export function groupingAdvice({ column, words }: RelatedRows): string {
  if (column !== null)
    return `Keep related rows in one fold, by making "${column}" the group column.`;
  const examples = words.length > 0 ? `, such as ${listed(words.map((word) => `"${word}"`))}` : "";
  return `Add a group column that gives one value to the rows that share a rare word${examples}.`;
}

export function describeFixing(columns: readonly string[]): string {
  const names = listed(columns.map((column) => `"${column}"`));
  const subject =
    columns.length === 1
      ? `The column ${names} fixes the label: it is`
      : `The columns ${names} fix the label: each is`;
  return `${subject} either the label again, or a confound that no test can separate from it.`;
}

export const SKIPPED_COLUMNS = {
  sparse: "It is not held out, since it is empty for over half of the groups.",
  unalike: "It is not held out, since prompts that share a value are no more alike than others.",
  "too-little-left":
    "It is not held out, since one of its values would leave too little of a label to train on.",
};

export function columnLeakAdvice(column: string | undefined): string {
  const name = column === undefined ? "the other columns" : `"${column}"`;
  return (
    `Give both labels equally often for each value of ${name}. A column that was only worked out ` +
    "from the label can be left out with --ignore."
  );
}
