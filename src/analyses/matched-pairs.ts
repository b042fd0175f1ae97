import { indicesByKey, LEFT_OUT, tfidfCosines } from "../stats/index.js";
import type { Design, Pair } from "./design.js";
import { rowsOfPairs } from "./design.js";
import type { Findings } from "./result.js";
export const CONTINUATION_TOKENS = 15;
const HELD_OUT_SHARE = 0.3;
const OPENING_WORDS = 3;

export interface MatchedPair {
  group: string;
  negative: string;
  positive: string;
  /** TF-IDF cosine of the two continuations. */
  similarity: number;
}

export interface MatchedOutputs {
  /** The held-out pairs' continuations, most alike first. */
  pairs: MatchedPair[];
  /** Set when the continuations are mostly the same whatever the prompt. */
  filler?: { opening: string; share: number } | null;
  fillerNote: string | null;
}

export interface MatchedPlan {
  outputs: Findings<MatchedOutputs>;
  /** The rows of the pairs whose continuations are most alike. */
  test: number[];
  /** 1 for the test rows and 0 for the training rows. */
  folds: Int32Array;
}

/** `continuations` has one entry for each row. */
export function planMatched(
  { groups }: Design,
  pairs: readonly Pair[],
  continuations: readonly string[],
): MatchedPlan {
  const twins = pairs.map((pair): [string, string] => [
    continuations[pair.negative],
    continuations[pair.positive],
  ]);
  const similarities = tfidfCosines(twins);
  const chosen = [...pairs.keys()]
    .sort((a, b) => similarities[b] - similarities[a])
    .slice(0, Math.max(1, Math.round(HELD_OUT_SHARE * pairs.length)));
  const test = rowsOfPairs(chosen.map((index) => pairs[index]));

  // A pair that shares a group with a test pair is not trained on.
  const testGroups = new Set(test.map((row) => groups[row]));
  const folds = groups.map((group) => (testGroups.has(group) ? LEFT_OUT : 0));
  for (const row of test) folds[row] = 1;

  const shown = chosen.map((index) => ({
    group: pairs[index].name,
    negative: twins[index][0],
    positive: twins[index][1],
    similarity: similarities[index],
  }));
  return { outputs: { pairs: shown, filler: findFiller(continuations) }, test, folds };
}

function findFiller(continuations: readonly string[]): MatchedOutputs["filler"] {
  const openingOf = (text: string) => text.trim().split(/\s+/, OPENING_WORDS).join(" ");
  for (const [opening, members] of indicesByKey(continuations.map(openingOf))) {
    const share = members.length / continuations.length;
    if (share > 0.5) return { opening, share };
  }
  return null;
}
