import type { Tokenizer } from "../../model/types.js";
import { indicesByKey, mean, quantile } from "../../stats/index.js";
import { counted, listed } from "../../wording/format.js";
import type { Design } from "../design.js";
import type { CheckResult, Giveaway, Lengths } from "./result.js";

const MAX_GIVEAWAYS = 10;
const MIN_SHARE_DIFFERENCE = 0.1;
/** In standard errors. High, because every token in the data gets a try. */
const MIN_Z = 3.3;

export function findDuplicates({ dataset }: Design): CheckResult["duplicates"] {
  const prompts = [...dataset.rows, ...dataset.decoys.map((decoy) => ({ ...decoy, label: 0 }))];
  return [...indicesByKey(prompts.map(({ text }) => text))]
    .filter(([, members]) => members.length > 1)
    .map(([text, members]) => ({
      text,
      ids: members.map((member) => prompts[member].id),
      conflicting: new Set(members.map((member) => prompts[member].label)).size > 1,
    }));
}

/** What to do about texts that are given under both labels, if any are. */
export function conflictAdvice(duplicates: CheckResult["duplicates"]): string | null {
  const conflicts = duplicates.filter(({ conflicting }) => conflicting);
  if (conflicts.length === 0) return null;
  return (
    `Fix ${counted(conflicts.length, "text")} given under both labels, starting with ` +
    `${listed(conflicts[0].ids.slice(0, 4))}.`
  );
}

export function describeLengths(prompts: readonly Int32Array[]): Lengths {
  const lengths = prompts.map((tokens) => tokens.length);
  const [min, median, max] = [0, 0.5, 1].map((share) => quantile(lengths, share));
  return { min, median, mean: mean(lengths), max };
}

/** The tokens whose share of prompts differs most between the labels, beyond chance. */
export function findGiveaways(
  negatives: readonly Int32Array[],
  positives: readonly Int32Array[],
  tokenizer: Tokenizer,
): Giveaway[] {
  const counts = new Map<number, [number, number]>();
  for (const [label, prompts] of [negatives, positives].entries()) {
    for (const tokens of prompts) {
      for (const token of new Set(tokens)) {
        const count = counts.get(token) ?? [0, 0];
        count[label]++;
        counts.set(token, count);
      }
    }
  }
  return [...counts]
    .map(([token, count]) => {
      const negative = count[0] / negatives.length;
      const positive = count[1] / positives.length;
      const pooled = (count[0] + count[1]) / (negatives.length + positives.length);
      const variance = pooled * (1 - pooled) * (1 / negatives.length + 1 / positives.length);
      const least = Math.max(MIN_SHARE_DIFFERENCE, MIN_Z * Math.sqrt(variance));
      return { token, negative, positive, least, difference: Math.abs(positive - negative) };
    })
    .filter(({ difference, least }) => difference >= least)
    .sort((a, b) => b.difference - a.difference)
    .slice(0, MAX_GIVEAWAYS)
    .map(({ token, negative, positive }) => ({
      token: tokenizer.view([token])[0].text,
      negative,
      positive,
    }));
}
