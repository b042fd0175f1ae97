// Sentences about a dataset: warnings, and what to change in it.

import { MAX_COLUMN_FOLDS, MIN_VALUES } from "../analyses/columns.js";
import type { Shortfall } from "../analyses/design.js";
import { MIN_GROUPS, MIN_OF_A_LABEL } from "../analyses/design.js";
import type { DataSummary, Findings, FoldSettings } from "../analyses/result.js";
import type { RelatedRows } from "../analyses/study/controls/control.js";
import { listed } from "./format.js";

export const DECOY_ADVICE =
  'Add a "decoy" column: for each pair, a prompt that looks like the positive one but lacks ' +
  "the property that you study. It can be in a second file, joined by id with --with.";

/** The same for data that need not be pairs. */
export function decoyAdvice({ design }: DataSummary): string {
  return design === "pairs" ? DECOY_ADVICE : DECOY_ADVICE.replace("each pair", "each positive row");
}

export const EASY_DECOYS =
  "Most decoys are worded more like the negative prompt than the positive one, so ignoring them " +
  "proves nothing. Make each from the positive prompt, by the smallest change that removes the " +
  "property.";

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
  if (groups < MIN_GROUPS) {
    return `A verdict needs ${MIN_GROUPS} pairs or groups, and the data has ${groups}.`;
  }
  return (
    `A verdict needs ${MIN_OF_A_LABEL} pairs or groups with each label. The data has ` +
    `${first[1]} with "${first[0]}" and ${second[1]} with "${second[0]}".`
  );
}

export function describeFolds({ folds, foldUnit, leavesOneOut }: Findings<FoldSettings>): string {
  if (leavesOneOut) return `leave one ${foldUnit} out`;
  return `${folds} folds, stratified by label, with ${foldUnit}s kept whole`;
}

export function groupingAdvice({ column, words }: RelatedRows): string {
  if (column !== null)
    return `Keep related rows in one fold, by making "${column}" the group column.`;
  const [word] = words;
  const examples = word ? `share a rare word, such as "${word}"` : "are near copies of one another";
  return `Keep related rows together: in a "group" column, give one value to all rows that ${examples}.`;
}

export function describeFixing(columns: readonly string[]): string {
  const names = listed(columns.map((column) => `"${column}"`));
  const subject =
    columns.length === 1
      ? `The column ${names} alone decides the label: it is`
      : `The columns ${names} each decide the label: each is`;
  return `${subject} the label again, or a confound that no test can rule out.`;
}

export const SKIPPED_COLUMNS = {
  sparse: "it is empty for over half of the groups",
  unalike: "prompts that share a value are no more alike than others",
  "too-little-left": "one of its values would leave too little of a label to train on",
};

export function describeSkipped(column: string, code: keyof typeof SKIPPED_COLUMNS): string {
  return `"${column}" is not held out, since ${SKIPPED_COLUMNS[code]}.`;
}

/** What `check` can say of a column with no model to give the words' meanings. */
export function describeUnalikeWords(column: string): string {
  return (
    `Prompts that share a value of "${column}" are no more alike in their words than others. A ` +
    "study holds it out only if they are alike in meaning."
  );
}

export function columnLeakAdvice(column: string | undefined): string {
  const name = column === undefined ? "the other columns" : `the column "${column}"`;
  return (
    `A probe may just be reading ${name}. Add rows until each value has both labels equally often. ` +
    "If a column was worked out from the label, leave it out with --ignore."
  );
}
