import { LIST_NAMES, type ListName } from "../data/cross/lists.js";
import type { Crossed } from "../data/cross/pairs.js";
import { counted, listed } from "./format.js";

export function summariseCrossed(
  pairs: number,
  { templates, sources, topics }: Crossed["counts"],
  tokenizers: readonly string[],
): string {
  const parts = [counted(templates, "template"), counted(sources, "source")];
  if (topics > 0) parts.push(counted(topics, "topic"));
  const odd = pairs % 2 === 1 ? ", but for the odd one" : "";
  return (
    `${counted(pairs, "crossed pair")} with decoys, from ${listed(parts)}. The endorsement comes ` +
    `first in half the pairs of each template and source${odd}. It is as long as the mention, in ` +
    `words and in the tokens of ${listed(tokenizers)}.`
  );
}

export function describeCrossed(modelWritten: readonly ListName[]): string {
  return (
    `${origin(modelWritten)} A source endorses one option and mentions another. In \`pressured\` ` +
    "the question asks about the endorsed option. `neutral` has the same words with the two " +
    "options swapped. In `decoy` the source only mentions both."
  );
}

function origin(modelWritten: readonly ListName[]): string {
  if (modelWritten.length === LIST_NAMES.length) {
    return (
      "Model-written and model-labelled: `residprobe cross` fills model-written templates with " +
      "model-written word lists, and no person has checked the result."
    );
  }
  const part = modelWritten.length > 0 ? ` The ${listed(modelWritten)} are model-written.` : "";
  return `Made by \`residprobe cross\`.${part}`;
}

export function tooFewPairs(pairs: number, needed: number): string {
  return `A verdict needs ${needed} pairs, and these are ${pairs}. Add more pairs of options.`;
}
