import type { TopHead } from "../../study/trace/result.js";
import { printable } from "../printable.js";

/** In quotes, since a token's leading space matters. */
export function quotedTokens(tokens: readonly string[]): string {
  return tokens.map((token) => `"${printable(token)}"`).join(" ");
}

/** The tokens through which most of a head's part came. */
export function mainTokens({ tokens }: TopHead, count: number): string {
  const adding = tokens.filter(({ contribution }) => contribution > 0);
  return quotedTokens(adding.slice(0, count).map(({ text }) => text));
}
