// The words that every kind of report shares: its frame, its methods and its charts.
import type { DataSummary, Versioned } from "../../analyses/result.js";
import type { ModelInfo } from "../../model/types.js";
import { counted, percent } from "../format.js";
import { type Definition, sentences } from "./names.js";

export const FRAME = {
  contents: "Contents",
  warnings: "Keep in mind",
  footer: "Made with residprobe. The numbers behind this page are in results.json.",
};

/** What a beginner needs to know to read the rest of the page. */
export function introduction({ decoys }: DataSummary): string {
  return sentences(
    "At each layer, a language model turns a prompt into a list of numbers: the residual.",
    "A probe guesses the prompt’s label from those numbers alone.",
    "It is tested on prompts that it was not trained on, where luck gets 50% right and an AUROC of 0.5.",
    "Baselines try the same with something simpler, such as the words alone.",
    decoys > 0 && "Decoys are look-alike prompts that it should not react to.",
  );
}

export const ACTIONS = {
  save: (format: string) => `Save ${format}`,
  copied: "Copied",
  refused: "Selected: copy it from the browser’s menu",
};

export const TERMS = {
  name: "Terms",
  heading: "What do the terms mean?",
  intro: "On this page, a word with a dotted line under it opens its definition.",
};

export const ACCURACY = { name: "Accuracy", heading: "How well does each layer tell them apart?" };

export const DECOYS = { name: "Decoys", heading: "Do look-alikes fool it?" };

export const MATCHED = {
  name: "Matched outputs",
  heading: "Is it only reading what comes next?",
  intro: sentences(
    "A probe might only be picking up what the model is about to write.",
    "So the model continued every prompt, and the probe was tested on the pairs whose two continuations are most alike.",
  ),
  after: (label: string) => `After “${label}”`,
  similarity: "Alike",
  more: (count: number) => counted(count, "more pair"),
  whereAll: (count: number) => `(all ${count} are in tables/matched.csv)`,
};

export const METHODS = {
  name: "Methods",
  heading: "Methods",
  repeat: "To repeat this run",
  copyParagraph: "Copy the paragraph",
  copyCommand: "Copy the command",
  unknownModel: "Imported residuals, from a model that the file does not record",
};

export function modelTraits(info: ModelInfo): string {
  const traits = [
    `${info.layers} layers of width ${info.width}`,
    info.quantization && `GGUF weights in ${info.quantization}`,
    `precision ${info.precision}`,
    info.bos ? "a start token" : "no start token added",
    info.chat ? "chat template" : "no chat template",
    info.system !== undefined && `system message "${info.system}"`,
    info.controlTokens && "control tokens read from the text",
  ];
  return traits.filter(Boolean).join(", ");
}

export function versionFact(versions: Versioned<string>["versions"]): Definition {
  const { residprobe, node, platform } = versions;
  return ["Versions", `residprobe ${residprobe}, Node ${node}, ${platform}`];
}

export const AXES = {
  layer: "Layer",
  entry: "Entry in the file (layers unknown)",
  depth: "Depth in the model",
  heldOutAccuracy: "Accuracy when held out",
  score: "Held-out score",
  firstComponent: "First component",
  secondComponent: "Second component",
  head: "Head",
  block: "Block",
};

export const SERIES = {
  probe: "Probe",
  shuffled: "Shuffled labels",
  flagged: (label: string, share: number) => `${label}: ${percent(share)} above zero`,
};
