// A prompt's tokens, and the positions that can be read in them.
import type { Message, Turns } from "../../conversation.js";
import { InputError } from "../../errors.js";
import { notOneMark } from "./marks.js";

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
  /** The user's own text is `tokens.slice(textStart, textEnd)`: all the turns, in a conversation. */
  textStart: number;
  textEnd: number;
  /** For a conversation: the tokens of each turn's content. */
  turns?: { role: Message["role"]; start: number; end: number }[];
  /** The last token of the marked span, if marks were asked for. */
  mark?: number;
  /** The first token of `scoredAnswer`, which runs to the end. */
  answerStart?: number;
}

/** The tokens from `start` up to `end`, each on its own or as their mean. */
export interface Span {
  start: number;
  end: number;
  isMean?: boolean;
  /** The only tokens among them that count, if some do not. */
  only?: number[];
}

/** The length of a continuation, unless `tokens` gives another. */
export const DEFAULT_NEW_TOKENS = 15;

type Viewer = { view(tokens: number[]): TokenView[] };
type Locator<Found> = (prompt: EncodedPrompt, tokenizer: Viewer, newTokens: number) => Found;

const PUNCTUATION = /^[\p{P}\s]*$/u;
/** `last-word` looks at this many tokens first, and at the whole text only if they hold no word. */
const TAIL_TOKENS = 4;

// These two tables declare every named position. Types, options, flags and stored formats follow.
const ONE_TOKEN = {
  last: ({ tokens }) => tokens.length - 1,
  "last-word": (prompt, tokenizer) => {
    const { tokens, textEnd } = prompt;
    const textStart = prompt.turns?.at(-1)?.start ?? prompt.textStart;
    for (const start of [Math.max(textStart, textEnd - TAIL_TOKENS), textStart]) {
      const views = tokenizer.view(tokens.slice(start, textEnd));
      const word = views.findLast(({ text }) => !PUNCTUATION.test(text));
      // The tail's first view may be the second half of a character.
      if (word && (word.start > 0 || start === textStart)) return start + word.end - 1;
    }
    return textEnd - 1;
  },
  mark: ({ id, mark }) => {
    if (mark === undefined) throw notOneMark(id, 0);
    return mark;
  },
} satisfies Record<string, Locator<number>>;

const POOLED = {
  mean: (prompt) => {
    const span = { start: prompt.textStart, end: prompt.textEnd, isMean: true };
    const only = prompt.turns && ownIndices(prompt);
    return only && only.length < span.end - span.start ? { ...span, only } : span;
  },
  reply: ({ id, turns }) => {
    const reply = turns?.findLast(({ role }) => role === "assistant");
    if (reply) return { start: reply.start, end: reply.end, isMean: true };
    throw new InputError(
      `Prompt ${id} has no turn by the assistant, so it has no position reply. ` +
        "Give it a response, or read the model's own reply with --position generated.",
    );
  },
  // The one span that lies past a prompt's end. The continuation may stop short of its end.
  generated: ({ tokens: { length } }, _tokenizer, newTokens) => ({
    start: length,
    end: length + newTokens,
    isMean: true,
  }),
} satisfies Record<string, Locator<Span>>;

const LOCATORS = { ...ONE_TOKEN, ...POOLED };
export const NAMED_TOKENS = Object.keys(ONE_TOKEN) as (keyof typeof ONE_TOKEN)[];
export const NAMED_POSITIONS = Object.keys(LOCATORS) as (keyof typeof LOCATORS)[];

/** The mean over some tokens, sliced as in Python: `-4:`, `1:` or `2:5`. */
export type TokenRange = `${number | ""}:${number | ""}`;
export const TOKEN_RANGE = /^(-?\d{1,9})?:(-?\d{1,9})?$/;

/** Which tokens are read. An index counts from the first token fed, or from the end if negative. */
export type Position = keyof typeof LOCATORS | number | TokenRange;

export type TokenPosition = keyof typeof ONE_TOKEN | number;

export function isOneToken(position: Position | null): position is TokenPosition {
  return typeof position === "number" || Object.hasOwn(ONE_TOKEN, String(position));
}

/** What reading at these positions asks of `encodePrompts`. */
export function encodingFor(
  positions: readonly (Position | "all")[],
  tokens = DEFAULT_NEW_TOKENS,
): { marks: boolean; newTokens: number } {
  return {
    marks: positions.includes("mark"),
    newTokens: positions.includes("generated") ? tokens : 0,
  };
}

export function checkGenerated(positions: readonly unknown[], tokens: number | undefined): void {
  if (tokens === undefined || positions.includes("generated")) return;
  throw new InputError(
    "--tokens is the length of a continuation, so it needs --position generated.",
  );
}

/** `prompt` was encoded as `encodingFor` says. */
export function spanOf(
  position: Position | "all",
  prompt: EncodedPrompt,
  tokenizer: Viewer,
  newTokens = DEFAULT_NEW_TOKENS,
): Span {
  const { length } = prompt.tokens;
  if (position === "all") return { start: 0, end: length };
  const found = locate(position, prompt, tokenizer, newTokens);
  if (typeof found !== "number") return found;
  if (found >= length || found < -length) throw noSuchPosition(prompt, position);
  const start = found < 0 ? length + found : found;
  return { start, end: start + 1 };
}

function locate(position: Position, ...given: Parameters<Locator<unknown>>): Span | number {
  if (typeof position === "number") return position;
  const range = TOKEN_RANGE.exec(position);
  if (!range)
    return (LOCATORS[position as keyof typeof LOCATORS] as Locator<Span | number>)(...given);
  const [prompt] = given;
  const [, from = 0, to = Number.POSITIVE_INFINITY] = range;
  const indices = [...prompt.tokens.keys()].slice(Number(from), Number(to));
  if (indices.length === 0) throw noSuchPosition(prompt, position);
  return { start: indices[0], end: indices[0] + indices.length, isMean: true };
}

function noSuchPosition({ id, tokens: { length } }: EncodedPrompt, position: Position): InputError {
  return new InputError(
    `Prompt ${id} has ${length} token${length === 1 ? "" : "s"}, counted from 0, ` +
      `so it has no position ${position}.`,
  );
}

export function indicesOf({ start, end, only }: Span): number[] {
  return only ?? Array.from({ length: end - start }, (_, step) => start + step);
}

/** The places of the user's own tokens: no start token, template, suffix or answer. */
export function ownIndices({ tokens, textStart, textEnd, turns }: EncodedPrompt): number[] {
  const isOwn = new Uint8Array(tokens.length);
  for (const { start, end } of turns ?? [{ start: textStart, end: textEnd }])
    isOwn.fill(1, start, end);
  return [...tokens.keys()].filter((index) => isOwn[index]);
}

export function ownTokens(prompt: EncodedPrompt): number[] {
  const { tokens, textStart, textEnd, turns } = prompt;
  return turns
    ? ownIndices(prompt).map((index) => tokens[index])
    : tokens.slice(textStart, textEnd);
}

/** The number of tokens that two sequences begin with in common. */
export function sharedLength(a: readonly number[], b: readonly number[]): number {
  const max = Math.min(a.length, b.length);
  let length = 0;
  while (length < max && a[length] === b[length]) length++;
  return length;
}
