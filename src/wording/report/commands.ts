// The words of the commands that write no page: check, score, generate, models and bench.

import type { CheckResult, Lengths } from "../../analyses/check/result.js";
import type { ScoreResult } from "../../analyses/score/score.js";
import type { Steered, SteerResult } from "../../analyses/steer/steer.js";
import type { BenchmarkResult } from "../../model/benchmark.js";
import { describeSkipped, describeUnalikeWords } from "../data.js";
import { counted, percent } from "../format.js";
import { type Definition, layerName, modelName, sentences, signed } from "./names.js";

export const CHECK = {
  baselineColumns: ["with no model", "accuracy", "interval", "AUROC", ""],
  leak: "gives the label away",
  note: "Luck gets 50% and an AUROC of 0.5. Well-balanced data can score far less.",
  giveawayColumns: ["in positives", "in negatives", "giveaway token"],
  advice: "What to change",
  facts: ({
    lengths,
    tokenizer,
    duplicates,
    transfer,
    skippedColumns = [],
    guarded,
  }: CheckResult) => {
    const span = ({ median, min, max }: Lengths) => `${median} (${min}-${max})`;
    const medians = `positive ${span(lengths.positive)}, negative ${span(lengths.negative)}`;
    const columns = transfer.map(({ column, values }) => `"${column}" (${values.length} values)`);
    const facts: Definition[] = [
      ["Lengths", `median ${tokenizer} tokens: ${medians}`],
      ["Copies", describeDuplicates(duplicates)],
    ];
    if (columns.length > 0) facts.push(["Holdout", columns.join(", ")]);
    const skipped = skippedColumns.map(({ column, code }) =>
      code === "unalike" ? describeUnalikeWords(column) : describeSkipped(column, code),
    );
    if (skipped.length > 0) facts.push(["Skipped", skipped.join(" ")]);
    if (guarded) facts.push(["Guards", "used, to keep related rows apart"]);
    return facts;
  },
};

function describeDuplicates(duplicates: CheckResult["duplicates"]): string {
  if (duplicates.length === 0) return "none";
  const conflicting = duplicates.filter((duplicate) => duplicate.conflicting);
  const example = (conflicting[0] ?? duplicates[0]).ids.slice(0, 2).join(" and ");
  const amount = `${counted(duplicates.length, "text")}, ${conflicting.length} under both labels`;
  return `${amount}; for example ${example}`;
}

export const SCORE = {
  columns: ["score", "label", "text"],
  summary: ({ probe, model, prompts }: ScoreResult) => {
    const { positive, negative } = probe.labels;
    const positives = prompts.filter((prompt) => prompt.label === positive).length;
    return sentences(
      prompts.length === 1
        ? `Scored as "${prompts[0].label}".`
        : `${positives} of ${counted(prompts.length, "prompt")} scored as "${positive}".`,
      `Above zero means "${positive}", and below zero "${negative}".`,
      `Read from ${modelName(model)} at ${layerName(probe)}.`,
    );
  },
};

export const STEERING = {
  summary: ({ model, probe: { labels }, settings }: SteerResult) => {
    const { block, strength, scoreShift } = settings;
    const where = `after block ${block} of ${modelName(model)}`;
    if (strength === null) return `Projected the "${labels.positive}" direction out ${where}.`;
    const towards = strength < 0 ? labels.negative : labels.positive;
    return sentences(
      `Steered towards "${towards}" ${where}, by ${percent(Math.abs(strength))} of a typical residual's length.`,
      `That moves the probe's score by ${signed(scoreShift ?? 0)}.`,
    );
  },
  plain: "plain",
  steered: "steered",
  empty: "(nothing)",
  unchanged: "(the same)",
  effects: (result: SteerResult) => {
    const row = (name: string, { changed, prompts, moved }: Steered) => [
      name,
      `${changed} of ${prompts.length}`,
      percent(moved),
    ];
    return [
      ["", "text changed", "next-token probability moved"],
      row("your prompts", result),
      row("unrelated questions", result.unrelated),
    ];
  },
  caveat: (label: string) =>
    `A direction that moves unrelated questions about as far as your prompts is not specific to "${label}".`,
};

export const MODELS = {
  columns: ["model", "size", "status"],
  statuses: {
    downloaded: "downloaded",
    "python-cache": "in Python's cache",
    ollama: "in Ollama",
    "lm-studio": "in LM Studio",
    partial: "partly downloaded",
    absent: "not downloaded",
  },
  unsupported: (architecture: string) => `  (${architecture} is not supported)`,
  others: "GGUF models on this machine. Pass one to -m:",
  folder: (path: string) => `A model is downloaded when it is first used, into ${path}`,
};

/** "12,346" */
export function wholeNumber(value: number): string {
  return Math.round(value).toLocaleString("en");
}

export const BENCHMARK = {
  summary: ({ model, tokensPerSecond, gops }: BenchmarkResult) =>
    `${modelName(model)}: ${wholeNumber(tokensPerSecond)} tokens a second, ${wholeNumber(gops)} GOP/s.`,
  columns: ["layer", "ms", "tokens/s", "GOP/s"],
  facts: (result: BenchmarkResult): Definition[] => {
    const { model, prompts, tokens, computedTokens, warmSeconds, firstSeconds } = result;
    const work = `${counted(prompts, "prompt")}, ${counted(tokens, "token")}`;
    return [
      ["Work", `${work} (${wholeNumber(computedTokens)} with shared prefixes counted once)`],
      ["Warm pass", `${warmSeconds.toFixed(2)} s, the median of ${result.runs}`],
      ["First pass", `${firstSeconds.toFixed(2)} s, reading the weights`],
      ["Peak memory", `${wholeNumber(result.peakMegabytes)} MB`],
      ["Engine", `${model.precision}, ${result.kernels}, ${counted(result.threads, "thread")}`],
    ];
  },
};
