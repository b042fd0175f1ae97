import { indicesByKey, LEFT_OUT, type Probe, tfidfCosines } from "../../../stats/index.js";
import { percent, withInterval } from "../../../wording/format.js";
import { type Design, type Pair, rowsOfPairs } from "../../design.js";
import { againstChance, estimate } from "../../estimate.js";
import type { Estimate } from "../../result.js";
import type { Check, MatchedOutputs } from "../result.js";
import { NEEDS_MODEL, outcomes } from "./outcome.js";

export const CONTINUATION_TOKENS = 15;
const HELD_OUT_SHARE = 0.3;
const OPENING_WORDS = 3;

export interface MatchedPlan {
  outputs: MatchedOutputs;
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
  return { outputs: { pairs: shown, fillerNote: fillerNote(continuations) }, test, folds };
}

function fillerNote(continuations: readonly string[]): string | null {
  const openingOf = (text: string) => text.trim().split(/\s+/, OPENING_WORDS).join(" ");
  for (const [opening, members] of indicesByKey(continuations.map(openingOf))) {
    const share = members.length / continuations.length;
    if (share <= 0.5) continue;
    const habit = opening === "" ? "are blank" : `begin with "${opening}"`;
    return (
      `${percent(share)} of the continuations ${habit} whatever the prompt. They are mostly ` +
      "filler, so matching them says little about what the model would answer."
    );
  }
  return null;
}

export async function measureMatched(
  probe: Probe,
  design: Design,
  plan: MatchedPlan,
): Promise<Estimate> {
  const { scores } = await probe.heldOut(plan.folds);
  return estimate(design, scores, plan.test);
}

export function checkMatched(
  design: Design,
  plan: MatchedPlan | null,
  found: Estimate | null,
): Check {
  const outcome = outcomes("matched-outputs", "Matched outputs");
  if (!design.pairs) {
    return outcome("not-applicable", "This check compares twins. Give the prompts as pairs.");
  }
  if (!plan || !found) return outcome("not-applicable", NEEDS_MODEL);
  const count = plan.outputs.pairs.length;
  const reason = `${withInterval(found)} on the ${count} pairs whose continuations are most alike.`;
  const caveat = plan.outputs.fillerNote ? " Those continuations are mostly filler." : "";
  return outcome(againstChance(found), reason + caveat);
}
