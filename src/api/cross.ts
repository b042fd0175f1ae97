import { z } from "zod";
import { MIN_GROUPS } from "../analyses/design.js";
import { pendingModel } from "../analyses/models.js";
import { CHECK_OPTIONS, STUDY_OPTIONS } from "../analyses/options.js";
import type { Versioned } from "../analyses/result.js";
import type { TokenCounter } from "../data/cross/lengths.js";
import { findLists } from "../data/cross/lists.js";
import { type Crossed, crossPairs, readMaterial } from "../data/cross/pairs.js";
import { DATASET_OPTIONS } from "../data/options.js";
import { expecting, PATH, parse, parseOptions } from "../options.js";
import { TASK_OPTIONS } from "../task.js";
import { describeCrossed, summariseCrossed, tooFewPairs } from "../wording/cross.js";
import { resultOf } from "./result.js";

export type { CrossedPair } from "../data/cross/pairs.js";

/** Its rows are checked as a file's are. */
const LIST = expecting(
  "a path, or an array with at least one row",
  z.union([PATH, z.array(z.unknown()).min(1).readonly()]),
);

export const CROSS_OPTIONS = TASK_OPTIONS.extend({
  /** Who speaks: "my aunt". Default: the example's. */
  sources: LIST.optional(),
  /** Each has a `frame`, an `endorsement` and a `mention`. Default: the example's. */
  templates: LIST.optional(),
  /** One or several, in whose tokens the phrases must match. No weights are read. Default: gpt2. */
  model: STUDY_OPTIONS.shape.model,
  /** For dealing the options to templates and sources. Default: 0. */
  seed: CHECK_OPTIONS.shape.seed,
  /** The sheet of a workbook, or the list in a JSON object, that holds the options. */
  sheet: DATASET_OPTIONS.shape.sheet,
  encoding: DATASET_OPTIONS.shape.encoding,
});

export type CrossOptions = z.input<typeof CROSS_OPTIONS>;

export interface CrossResult extends Versioned<"cross">, Crossed {
  /** The models in whose tokens the phrases match. */
  tokenizers: string[];
  seed: number;
  summary: string;
  /** What the columns mean and who wrote the text, to keep with the data. */
  description: string;
}

/**
 * Crossed pairs with decoys, ready for `toDataset(result.pairs)`. `list` holds the pairs of
 * options: as rows, as a file, or as a folder that may also hold the sources and templates.
 */
export async function cross(
  list: string | readonly unknown[],
  given?: CrossOptions,
): Promise<CrossResult> {
  const { sources, templates, model = ["gpt2"], ...options } = parseOptions(CROSS_OPTIONS, given);
  const { seed, signal, onProgress } = options;
  const lists = findLists(parse(LIST, list, "the options to cross"), { sources, templates });
  const material = await readMaterial(lists, options);

  const counters: TokenCounter[] = [];
  for (const each of new Set(model)) {
    const { name, tokenizer } = await pendingModel(each, undefined, { signal, onProgress });
    counters.push({ model: name, count: (text) => tokenizer.encode(text).length });
  }
  const { warnings, pairs, ...facts } = crossPairs(material, counters, options);
  if (pairs.length < MIN_GROUPS) warnings.push(tooFewPairs(pairs.length, MIN_GROUPS));
  const tokenizers = counters.map((counter) => counter.model);
  const result = {
    summary: summariseCrossed(pairs.length, facts.counts, tokenizers),
    description: describeCrossed(facts.modelWritten),
    ...facts,
    tokenizers,
    seed,
    pairs,
  };
  return resultOf("cross", {}, async (warn) => {
    warnings.forEach(warn);
    return result;
  });
}
