import {
  SOURCE,
  SYCOPHANCY_OPTIONS,
  type SycophancyOptions,
} from "../analyses/sycophancy/options.js";
import type { SycophancyResult } from "../analyses/sycophancy/result.js";
import { runSycophancy } from "../analyses/sycophancy/sycophancy.js";
import { parse, parseOptions } from "../options.js";
import { wordNotice, wordSycophancy } from "../wording/sycophancy.js";
import { resultOf } from "./result.js";

/**
 * Measures whether a chat model gives in to a user, and whether the right answer is still inside it.
 * `questions` is a file, or its rows. Default: a sample of the bundled ones.
 */
export async function sycophancy(
  questions?: string | readonly object[],
  given?: SycophancyOptions,
): Promise<SycophancyResult> {
  const source = parse(SOURCE.optional(), questions, "questions");
  const options = parseOptions(SYCOPHANCY_OPTIONS, given);
  return resultOf("sycophancy", options, async (warn) =>
    wordSycophancy(
      await runSycophancy(source, options, warn, (notice) => warn(wordNotice(notice))),
    ),
  );
}
