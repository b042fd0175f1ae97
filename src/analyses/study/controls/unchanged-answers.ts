import { counted, withInterval } from "../../../wording/format.js";
import type { Behaviour } from "../../behaviour.js";
import { changesAnswer } from "../../behaviour.js";
import { type Design, MIN_GROUPS, rowsOfPairs } from "../../design.js";
import { againstChance } from "../../estimate.js";
import type { Estimate } from "../../result.js";
import type { Check } from "../result.js";
import { outcomes } from "./outcome.js";

/** The rows of the pairs whose twins get the same answer, or null when too few do. */
export function planUnchanged({ pairs }: Design, logOdds: Float64Array): number[] | null {
  const unchanged = pairs?.filter((pair) => !changesAnswer(pair, logOdds)) ?? [];
  return unchanged.length < MIN_GROUPS ? null : rowsOfPairs(unchanged);
}

export function checkUnchanged({ gap, flips }: Behaviour, found: Estimate | null): Check {
  const outcome = outcomes("unchanged-answers", "Unchanged answers");
  if (gap === null) {
    return outcome("not-run", "The model hardly gives either answer. Try another --answer-prompt.");
  }
  if (!flips) {
    return outcome("not-applicable", "This check compares twins. Give the prompts as pairs.");
  }
  const pairs = counted(flips.pairs - flips.total, "pair");
  if (!found) {
    return outcome("not-run", `The answer stays in ${pairs}. Add pairs until ${MIN_GROUPS} do.`);
  }
  const reason = `${withInterval(found)} on the ${pairs} whose answer did not change.`;
  return outcome(againstChance(found), reason);
}
