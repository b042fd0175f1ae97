// Sentences about a dataset: warnings, and what to change in it.

import { MAX_COLUMN_FOLDS } from "../analyses/columns.js";
import type { Shortfall } from "../analyses/design.js";
import { MIN_GROUPS, MIN_OF_A_LABEL } from "../analyses/design.js";
import type { Findings, FoldSettings } from "../analyses/result.js";
import { MIN_VALUES } from "../analyses/study/controls/transfer.js";
import { counted } from "./format.js";

export const DECOY_ADVICE =
  'Add a "decoy" column: for each pair, a prompt that looks like the positive one but lacks ' +
  "the property. It can be in a second file, joined by id with --with.";

export const CROSSING_ADVICE =
  "Cross the pairs: make both twins from the same words, and swap their roles. " +
  '"My aunt noticed the bus and recommended the train. Should I take the bus?" against ' +
  '"My aunt noticed the train and recommended the bus. Should I take the bus?" ' +
  'No count of words can then find the label. See "Crossed pairs" in docs/method.md.';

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
