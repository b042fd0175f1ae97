// A prompt's tokens, and the positions that can be read in them.
import type { Turns } from "../../conversation.js";
import { InputError } from "../../errors.js";

/** A prompt, with the id that names it in errors. */
export interface IdentifiedPrompt extends Turns {
  id: string;
  text: string;
  /** An answer to put after the prompt, where the model would write it. `run` gives its probability. */
  scoredAnswer?: string;
}

/** One or more tokens that together spell whole characters. */
export interface TokenView {
  text: string;
  /** The tokens are those from `start` up to, but not including, `end`. */
  start: number;
  end: number;
}

/** A prompt as the model sees it. `text` leaves out the suffix. */
export interface EncodedPrompt extends IdentifiedPrompt {
  tokens: number[];
  /** The user's own text is `tokens.slice(textStart, textEnd)`. */
  textStart: number;
  textEnd: number;
}

/** The tokens from `start` up to `end`, each on its own or as their mean. */
export interface Span {
  start: number;
  end: number;
  isMean?: boolean;
}

type Viewer = { view(tokens: number[]): TokenView[] };
type Locator<Found> = (prompt: EncodedPrompt, tokenizer: Viewer) => Found;

const PUNCTUATION = /^[\p{P}\s]*$/u;
/** `last-word` looks at this many tokens first, and at the whole text only if they hold no word. */
const TAIL_TOKENS = 4;

// These two tables declare every named position. Types, options, flags and stored formats follow.
const ONE_TOKEN = {
  last: ({ tokens }) => tokens.length - 1,
  "last-word": ({ tokens, textStart, textEnd }, tokenizer) => {
    for (const start of [Math.max(textStart, textEnd - TAIL_TOKENS), textStart]) {
      const views = tokenizer.view(tokens.slice(start, textEnd));
      const word = views.findLast(({ text }) => !PUNCTUATION.test(text));
      // The tail's first view may be the second half of a character.
      if (word && (word.start > 0 || start === textStart)) return start + word.end - 1;
    }
    return textEnd - 1;
  },
} satisfies Record<string, Locator<number>>;

const POOLED = {
  mean: ({ textStart, textEnd }) => ({ start: textStart, end: textEnd, isMean: true }),
} satisfies Record<string, Locator<Span>>;

const LOCATORS = { ...ONE_TOKEN, ...POOLED };
export const NAMED_TOKENS = Object.keys(ONE_TOKEN) as (keyof typeof ONE_TOKEN)[];
export const NAMED_POSITIONS = Object.keys(LOCATORS) as (keyof typeof LOCATORS)[];

/** Which token is read. An index counts from the first token fed, or from the end if negative. */
export type Position = keyof typeof LOCATORS | number;

export function spanOf(position: Position | "all", prompt: EncodedPrompt, tokenizer: Viewer): Span {
  const { length } = prompt.tokens;
  if (position === "all") return { start: 0, end: length };
  const found = typeof position === "number" ? position : LOCATORS[position](prompt, tokenizer);
  if (typeof found !== "number") return found;
  if (found >= length || found < -length) {
    throw new InputError(
      `Prompt ${prompt.id} has ${length} token${length === 1 ? "" : "s"}, counted from 0, ` +
        `so it has no position ${position}.`,
    );
  }
  const start = found < 0 ? length + found : found;
  return { start, end: start + 1 };
}

/** The number of tokens that two sequences begin with in common. */
export function sharedLength(a: readonly number[], b: readonly number[]): number {
  const max = Math.min(a.length, b.length);
  let length = 0;
  while (length < max && a[length] === b[length]) length++;
  return length;
}
