import { COMFORTABLE_GROUPS } from "../analyses/design.js";
import type { Warning } from "../analyses/plan.js";
import { describeScore, tooEasy } from "./baselines.js";
import { measuredLeftOut, noAnswer } from "./behaviour.js";
import { describeShortfall } from "./data.js";
import { counted, listed } from "./format.js";

const UNRECORDED = {
  selection: "Its layers are selected by their places in it, from 0.",
  layers: "Its layers are unknown: name them all with --layers.",
  position: "Its position is unknown: name it with --position.",
  site: "Its site is taken as resid_post: name another with --site.",
};

export function wordWarning(warning: Warning): string {
  if (typeof warning === "string") return warning;
  switch (warning.code) {
    case "merged-groups":
      return (
        `Some prompts have the same text, so they are held out together: ${warning.named} groups ` +
        `count as ${warning.merged}.`
      );
    case "too-few":
      return describeShortfall(warning.shortfall);
    case "few-groups":
      return (
        `With only ${warning.groups} pairs or groups the intervals are wide, and a real signal can ` +
        `be missed. Aim for ${COMFORTABLE_GROUPS} or more.`
      );
    case "conflicts":
      return (
        `Fix ${counted(warning.ids.length, "text")} given under both labels, starting with ` +
        `${listed(warning.ids[0].slice(0, 4))}.`
      );
    case "giveaway":
      return (
        `The ${warning.baseline === "columns" ? "file" : "text"} gives the label away: ` +
        `${describeScore(warning.baseline, warning.estimate)} with no model.` +
        (tooEasy(warning.estimate.auroc) || " A layer must beat that to show anything more.")
      );
    case "guarded":
      return (
        "Related rows, which share rare words, were split between training and testing. Guards " +
        "now keep them apart, which leaves each probe fewer rows to train on."
      );
    case "unpaired":
      return `trace compares twins, so it leaves out ${counted(warning.rows, "row")} without one.`;
    case "same-weights":
      return `${warning.model} has the same weights as ${warning.sameAs}, so it does not count as a second model.`;
    case "no-answer":
      return `${warning.model}: ${noAnswer(warning)}`;
    case "measured-columns":
      return measuredLeftOut(warning.columns);
    case "positive-first":
      return (
        `${warning.file} has no ids, so each pair is taken with its positive first: ` +
        `"${warning.ids[0]}", then "${warning.ids[1]}".`
      );
    case "unrecorded":
      return [
        `${warning.file} does not record how it was read.`,
        ...warning.settings.map((setting) => UNRECORDED[setting]),
      ].join(" ");
    case "predates-turns":
      return (
        "This probe was fitted when each row was one text in the user's turn, so the rows are read " +
        "that way: with no system prompt or response, and an answer after its question. " +
        "Run the study again for a probe that reads them as turns."
      );
    case "other-weights":
      return (
        `This probe was fitted on ${warning.fittedOn}, and ${warning.model} has other weights. ` +
        "Its scores may shift, and its accuracy and verdict have not been tested there."
      );
    case "unverified-probe":
      return (
        "This probe does not record its model, so nothing confirms that it was fitted on layer " +
        `${warning.layer} of ${warning.model}.`
      );
  }
}
