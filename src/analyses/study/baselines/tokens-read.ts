// A layer read at some tokens may hold no more than which tokens those are.

import type { EncodedPrompt } from "../../../model/text/positions.js";
import { indicesOf, type Position, spanOf } from "../../../model/text/positions.js";
import type { Tokenizer } from "../../../model/types.js";
import { pick } from "../../../stats/index.js";

/** The other baselines already look at what these read. */
const COVERED: readonly Position[] = ["last", -1, "last-word", "mean"];

/** [position][row]: the tokens that are read, for each position that needs a baseline of its own. */
export function tokensRead(
  positions: readonly Position[],
  rows: readonly EncodedPrompt[],
  tokenizer: Tokenizer,
  generated: readonly number[][],
): number[][][] {
  return positions
    .filter((position) => !COVERED.includes(position))
    .map((position) =>
      position === "generated"
        ? generated.slice(0, rows.length)
        : rows.map((row) => pick(row.tokens, indicesOf(spanOf(position, row, tokenizer)))),
    );
}
