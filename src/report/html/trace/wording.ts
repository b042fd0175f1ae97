import type { TopHead } from "../../../analyses/trace/result.js";
import { totalOf } from "../../../analyses/trace/summary.js";

const MAIN_TOKENS = 4;

/** The tokens that add most to a head's part, and how much they add together. */
export function mainTokens({ tokens }: TopHead): { texts: string[]; part: number } {
  const main = tokens.filter(({ contribution }) => contribution > 0).slice(0, MAIN_TOKENS);
  return {
    texts: main.map(({ text }) => text),
    part: totalOf(main.map(({ contribution }) => contribution)),
  };
}
