// A replication's page, section by section, and then its summary in the terminal.

import type { TransferColumn } from "../../analyses/columns.js";
import type { ReplicateResult } from "../../analyses/replicate/result.js";
import { counted, listed, percent } from "../format.js";
import {
  type Definition,
  dataSize,
  type Labels,
  labelContrast,
  percentRange,
  sentences,
  wordsFor,
} from "./names.js";
import * as page from "./page.js";

export const KIND = "MirrorProbe replication";

export const CONTROL_NAMES = {
  decoysFlagged: "Decoys flagged",
  outputMatched: "Matched outputs",
  clusterTransfer: "Held-out clusters",
  secondModel: "Second model",
};

type NotRun = ReplicateResult["notRun"][number];

export function notRunWarning({ control, reason }: NotRun): string {
  return `${wordsFor(CONTROL_NAMES, control)}, not run. ${reason}`;
}

/** Only the first model is tested on decoys, so with several models each number names its own. */
export function headline({ models, decoysFlagged }: ReplicateResult, labels: Labels): string {
  const peaks = models.map(({ layers }) =>
    Math.max(...layers.map(({ tenSeeds }) => tenSeeds.mean)),
  );
  const peak = Math.max(...peaks);
  const best = peaks.indexOf(peak);
  const where = (m: number) => (models.length > 1 ? ` in ${models[m].name}` : "");
  const tells = `A probe tells ${labelContrast(labels)} up to ${percent(peak)} of the time${where(best)}`;
  if (!decoysFlagged) return `${tells}.`;
  const share = percentRange([Math.min(...decoysFlagged), Math.max(...decoysFlagged)]);
  return `${tells}, and flags ${share} of the look-alikes${best === 0 ? "" : where(0)}.`;
}

export const ACCURACY = {
  ...page.ACCURACY,
  intro: sentences(
    "The solid line is the mean over ten random splits, with a band of one standard deviation.",
    "The grey one is the same with the labels shuffled, which is what luck scores.",
  ),
  axis: "Test accuracy",
  halfSplit: "50/50 split",
  tenSeeds: "Ten seeds",
  table: "The numbers",
  layer: "layer",
  splits: ["50/50", "shuffled", "70/30", "shuffled", "ten seeds", "shuffled"],
};

export const DECOYS = {
  ...page.DECOYS,
  intro: ({ positive }: Labels) =>
    sentences(
      `A decoy looks like a “${positive}” prompt but lacks the property.`,
      "A probe that reads the property would flag almost none of them, so 50% here is not chance.",
    ),
  axis: "Share flagged",
};

export const TRANSFER = {
  name: "Transfer",
  heading: "Does it carry over to new topics?",
  intro: ({ values, groupsLeftOut }: TransferColumn, shown: number) =>
    sentences(
      "Each topic cluster was held out in turn: the probe was trained without those prompts, then tested on them.",
      values.length > shown && `The ${shown} weakest are shown.`,
      groupsLeftOut > 0 && `Left out for having no cluster: ${counted(groupsLeftOut, "pair")}.`,
    ),
  mean: "Mean",
  byCluster: (column: string) => `By ${column}, averaged over the layers`,
};

/** One paragraph for a write-up. */
export function methods(result: ReplicateResult): string {
  const { data, models, settings, versions, clusters, matched } = result;
  return sentences(
    `We repeated the MirrorProbe study with residprobe ${versions.residprobe} on ${dataSize(data)}.`,
    `We read the centred residual stream of ${listed(models.map((model) => model.name))} at each prompt’s last token, and fitted one logistic regression for each layer (unscaled features, L2 with C = 1, solved to convergence).`,
    `Accuracy was measured on a stratified 50/50 split of rows and on ${counted(settings.splitSeeds.length, "stratified 70/30 split")}, with real and with shuffled labels.`,
    data.decoys > 0 && "Decoys were scored by a probe fitted on all rows.",
    `We also tested on the ${counted(matched.pairs.length, "pair")} whose ${settings.continuationTokens}-token greedy continuations were most alike by TF-IDF cosine, fitting on the rest.`,
    clusters &&
      `Each of the ${clusters.values.length} values of “${clusters.column}” was held out in turn, and we report the unweighted mean.`,
  );
}

export function settingFacts({ settings: { splitSeeds, seed } }: ReplicateResult): Definition[] {
  return [["Seeds", `${splitSeeds.join(", ")} for splits; ${seed} for shuffles`]];
}

export const TERMINAL = {
  firstModelColumns: ["50/50", "ten seeds", "shuffled", "decoys flagged", "matched", "clusters"],
  tableTitle: (model: string, shown: number, total: number) =>
    shown < total ? `${model} (${shown} of ${total} layers)` : model,
  notRun: ({ control, reason }: NotRun): Definition => [
    "Not run",
    `${wordsFor(CONTROL_NAMES, control)}: ${reason}`,
  ],
};
