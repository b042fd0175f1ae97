import type { Interval } from "../../../stats/index.js";
import { percent, pValue } from "../../../wording/format.js";
import type { Check } from "../result.js";
import { ALPHA, outcomes } from "./outcome.js";

/** `p` is already corrected for the number of layers and positions. */
export function checkShuffledLabels(p: number, [low, high]: Interval): Check {
  const outcome = outcomes("shuffled-labels", "Shuffled labels");
  const band = `Shuffled labels score ${percent(low)} to ${percent(high)}.`;
  return p <= ALPHA
    ? outcome("passed", `The real labels stand out from shuffled ones (${pValue(p)}). ${band}`)
    : outcome("failed", `The real labels do no better than shuffled ones (${pValue(p)}). ${band}`);
}
