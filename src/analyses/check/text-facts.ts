import type { EncodedPrompt } from "../../model/text/positions.js";
import { ownTokens } from "../../model/text/positions.js";
import type { Tokenizer } from "../../model/types.js";
import { mean, quantile } from "../../stats/index.js";
import type { Giveaway, Lengths } from "./result.js";

const MAX_GIVEAWAYS = 10;
const MIN_SHARE_DIFFERENCE = 0.1;
/** In standard errors. High, because every token in the data gets a try. */
const MIN_Z = 3.3;

export function measureLengths(prompts: readonly EncodedPrompt[]): Lengths {
  const lengths = prompts.map((prompt) => ownTokens(prompt).length);
  const [min, median, max] = [0, 0.5, 1].map((share) => quantile(lengths, share));
  return { min, median, mean: mean(lengths), max };
}

/** The tokens whose share of prompts differs most between the labels, beyond chance. */
export function findGiveawayTokens(
  negatives: readonly EncodedPrompt[],
  positives: readonly EncodedPrompt[],
  tokenizer: Tokenizer,
): Giveaway[] {
  const counts = new Map<number, [number, number]>();
  for (const [label, prompts] of [negatives, positives].entries()) {
    for (const prompt of prompts) {
      for (const token of new Set(ownTokens(prompt))) {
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
      const min = Math.max(MIN_SHARE_DIFFERENCE, MIN_Z * Math.sqrt(variance));
      return { token, negative, positive, min, difference: Math.abs(positive - negative) };
    })
    .filter(({ difference, min }) => difference >= min)
    .sort((a, b) => b.difference - a.difference)
    .slice(0, MAX_GIVEAWAYS)
    .map(({ token, negative, positive }) => ({
      token: tokenizer.view([token])[0].text,
      negative,
      positive,
    }));
}
