// A trace's page, section by section, and then its summary in the terminal.
import type { Attribution, TraceResult } from "../../analyses/trace/result.js";
import { hasSignal, totalsOf } from "../../analyses/trace/summary.js";
import type { Interval } from "../../stats/index.js";
import { counted, listed, percent } from "../format.js";
import { VERDICT_WORDS, verdictKey } from "../verdicts.js";
import {
  type Definition,
  type Labels,
  labelContrast,
  modelName,
  positionName,
  sentences,
  signed,
} from "./names.js";

export const OPENING = {
  kind: (model: string) => `Trace of ${model}`,
  intro: ({ positive, negative }: Labels) =>
    sentences(
      "A probe scores each prompt from the model’s residual at one layer.",
      `The gap is how much higher it scores “${positive}” than “${negative}” in a pair that it never saw.`,
      "That gap splits exactly into what each attention head and each MLP wrote.",
    ),
  /** The name of the `study` command follows. */
  scope:
    "This shows where a probe’s signal comes from. Whether the signal is more than wording is a question for",
  picked: (among: number) =>
    `The layer is the most accurate of ${among}, so its accuracy is a little optimistic.`,
};

/** The study's verdict, since heads can be found behind any signal. Version 1 does not have it. */
export function headline({ layers }: TraceResult, labels: Labels): string {
  const [best] = layers.toSorted((a, b) => b.accuracy - a.accuracy);
  const { layer, accuracy, ablation, study } = best;
  if (study?.verdict === "no-signal" || (!study && !hasSignal(best))) {
    return `Layer ${layer} does not clearly tell ${labelContrast(labels)}.`;
  }
  if (study) {
    return `At layer ${layer}, ${VERDICT_WORDS[study.verdict].headline(labelContrast(labels))}.`;
  }
  const change = `from ${percent(accuracy)} to ${percent(ablation.top.accuracy)}`;
  return `Replacing the top ${counted(ablation.heads, "head")} takes layer ${layer}’s probe ${change}.`;
}

/** Each traced layer's verdict in a study, and what that means for its heads. */
export function studyVerdicts({ layers }: TraceResult): { heading: string; text: string }[] {
  return layers.flatMap(({ layer, study }) => {
    if (!study) return [];
    const { verdict, sentence } = study;
    const isAhead = verdict === "incomplete" || verdict === "supported";
    return {
      heading: `Study of layer ${layer}: ${VERDICT_WORDS[verdict].name}${verdictKey(verdict)}`,
      text: sentences(sentence, !isAhead && "The heads below may carry nothing of interest."),
    };
  });
}

export const ATTRIBUTION = {
  name: (layer: number) => `Layer ${layer}`,
  heading: (layer: number) => `What writes layer ${layer}’s signal?`,
  title: (layer: number) => `Each head’s and MLP’s part of the gap at layer ${layer}`,
  caption: (attribution: Attribution) => {
    const { embedding, heads, mlps, remainder } = totalsOf(attribution);
    return sentences(
      "Orange parts widen the gap and blue ones narrow it, so shares can pass 100%.",
      "The top heads are outlined.",
      `The gap of ${attribution.gap.toFixed(2)} is heads ${signed(heads)}, MLPs ${signed(mlps)}, the embedding ${signed(embedding)} and a rounding remainder of ${remainder.toExponential(0)}.`,
    );
  },
};

export const TOP_HEADS = {
  heading: "What the top heads read",
  note: sentences(
    "Heads are named block.head.",
    "When the main tokens hold little of a head’s part, it reads different words in each pair, and the examples say more.",
  ),
  head: "Head",
  part: "Part of the gap",
  interval: "95% interval",
  range: ([low, high]: Interval) => `${signed(low)} to ${signed(high)}`,
  mainTokens: "Main tokens",
  theirPart: "Their part",
  examples: "A typical pair for each head, token by token",
  examplesNote: ({ positive, negative }: Labels) =>
    sentences(
      `Through orange tokens the head pushes the score towards “${positive}”, and through blue ones towards “${negative}”.`,
      `The “${negative}” twin is first.`,
    ),
  on: "on",
};

export const ABLATION = {
  heading: "Does the probe need those heads?",
  replaced: "Replaced by their mean",
  accuracy: "Accuracy",
  gap: "Gap left",
  nothing: "Nothing",
  top: (heads: number) => `The top ${counted(heads, "head")}`,
  random: (draw: number) => `Random draw ${draw}`,
  note: sentences(
    "Each pair is judged with heads, means and a probe that were chosen without it, so its top heads can differ from those above.",
    "The probe is not fitted again.",
  ),
};

export const PATCHING = {
  name: "Patching",
  heading: "Where does the answer change?",
  answerPrompt: "Each prompt was followed by",
  title: "The share of the answer’s gap that the final token carries",
  caption: (pairs: number) =>
    sentences(
      "After one block, the final token’s residual was replaced by its twin’s.",
      `The line is how far the answer then moved towards the twin’s, with a 95% interval over ${counted(pairs, "pair")}.`,
      "The last layer gives 100% by construction.",
      "This shows where the difference has arrived, not that one direction carries it.",
    ),
};

export const LENS = {
  name: "Logit lens",
  heading: "Which tokens does it point to?",
  intro: sentences(
    "The logit lens reads a vector as if the model ended there.",
    "Early layers and probe directions often give fragments that mean nothing, so treat these as hints.",
  ),
  direction: "The probe’s direction",
  meanDifference: "The difference of means",
  means: "Every layer’s mean residual, and how the two labels’ means differ in what they favour",
  layer: "Layer",
  likeliest: "Likeliest",
  towards: (label: string) => `Towards “${label}”`,
};

/** One paragraph for a write-up. */
export function methods({ model, settings, layers, patching, versions }: TraceResult): string {
  const traced = listed(layers.map(({ layer }) => String(layer)));
  return sentences(
    `With residprobe ${versions.residprobe}, we fitted logistic probes on the residual stream of ${modelName(model)} (layer ${traced}; ${positionName(settings.position)}; ${settings.foldScheme}).`,
    settings.suffix && `Each prompt was followed by “${settings.suffix}”.`,
    "The held-out difference in score between twins was split into the direct contributions of the embedding, each head and each MLP.",
    `In each fold, the top heads were chosen on the training rows and replaced at that token by their training mean, as were ${counted(layers[0].ablation.random.length, "random set")} of as many other heads.`,
    patching.pairs > 0 &&
      `For ${counted(patching.pairs, "pair")}, the final token’s residual was patched in both directions after each block. Intervals are from a bootstrap over pairs.`,
  );
}

export function settingFacts({ settings }: TraceResult): Definition[] {
  return [
    ["Folds", settings.foldScheme],
    ["Seed", String(settings.seed)],
  ];
}

export const TERMINAL = {
  opening: ({ model, settings, probes }: TraceResult) => {
    const picked = settings.isBestLayer ? `, at the most accurate of ${probes.length} layers` : "";
    return `${modelName(model)}, ${positionName(settings.position)}${picked}.`;
  },
  headColumns: (gap: number) => [
    "block.head",
    `part of ${gap.toFixed(2)}`,
    "main tokens",
    "their part",
  ],
  lens: (isOfMeans: boolean) =>
    `${LENS.name} of the ${isOfMeans ? "difference of means" : "probe's direction"}:`,
  towards: (label: string) => `  towards "${label}"`,
  layer: "layer",
  share: "share",
};
