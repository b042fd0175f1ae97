import { InputError, invalid } from "../../errors.js";
import type { EncodedPrompt, Position, Tokenizer } from "../types.js";

/** The tokens from `start` up to `end`, each on its own or as their mean. */
export interface Span {
  start: number;
  end: number;
  isMean?: boolean;
}

export const NAMED_POSITIONS = ["last", "last-word", "mean"] as const;

const PUNCTUATION = /^[\p{P}\s]*$/u;
/** Enough of a text's tail to hold its closing punctuation, nearly always. */
const TAIL_TOKENS = 4;

function lastWord({ tokens, textStart, textEnd }: EncodedPrompt, tokenizer: Tokenizer): number {
  for (const start of [Math.max(textStart, textEnd - TAIL_TOKENS), textStart]) {
    const views = tokenizer.view(tokens.slice(start, textEnd));
    const word = views.findLast(({ text }) => !PUNCTUATION.test(text));
    // The tail's first view may be the second half of a character.
    if (word && (word.start > 0 || start === textStart)) return start + word.end - 1;
  }
  return textEnd - 1;
}

export function spanOf(
  position: Position | "all",
  prompt: EncodedPrompt,
  tokenizer: Tokenizer,
): Span {
  const { length } = prompt.tokens;
  const one = (token: number): Span => ({ start: token, end: token + 1 });
  if (position === "all") return { start: 0, end: length };
  if (position === "mean") return { start: prompt.textStart, end: prompt.textEnd, isMean: true };
  if (position === "last") return one(length - 1);
  if (position === "last-word") return one(lastWord(prompt, tokenizer));
  if (!Number.isInteger(position)) {
    throw invalid("position", "last, last-word, mean or a token's index", position);
  }
  if (position >= length || position < -length) {
    throw new InputError(
      `Prompt ${prompt.id} has ${length} token${length === 1 ? "" : "s"}, counted from 0, ` +
        `so it has no position ${position}.`,
    );
  }
  return one(position < 0 ? length + position : position);
}
