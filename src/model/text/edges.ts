// From places in a text to places in its tokens, for a tokenizer that gives no offsets.
import type { Range } from "./added-tokens.js";
import type { Vocabulary } from "./vocabulary.js";

/** How many tokens lie wholly before a place in the text, and how many begin before it. */
export type Edge = [before: number, begun: number];

/** What some tokens add up to. It does not depend on how their text was split. */
interface Size {
  controls: number;
  length: number;
}

/** A stretch of text is measured after this many characters, which can change how it begins. */
const CONTEXT = 64;

/** The edge at each of `places`, in time that is linear in the text. `tokens` are the whole text's. */
export function findEdges(
  vocabulary: Vocabulary,
  { text, literal }: { text: string; literal: Range[] },
  tokens: readonly number[],
  places: readonly number[],
): Map<number, Edge> {
  const add = (size: Size, token: number, sign = 1): void => {
    const length = vocabulary.lengthOf(token);
    if (length > 0) size.length += sign * length;
    else size.controls += sign;
  };
  const encode = (from: number, to: number): number[] =>
    vocabulary.encode(
      text.slice(from, to),
      literal.map(([start, end]) => [start - from, end - from]),
    );
  const edges = new Map<number, Edge>([[text.length, [tokens.length, tokens.length]]]);
  const wanted: Size = { controls: 0, length: 0 };
  const passed: Size = { controls: 0, length: 0 };
  let [previous, count] = [0, 0];
  for (const place of places.toSorted((a, b) => a - b)) {
    if (edges.has(place)) continue;
    const from = Math.max(0, previous - CONTEXT);
    for (const token of encode(from, place)) add(wanted, token);
    for (const token of encode(from, previous)) add(wanted, token, -1);
    previous = place;
    // A control token may have absorbed the spaces before it, so those may never be passed.
    const isShort = (): boolean =>
      passed.controls < wanted.controls ||
      (passed.length < wanted.length && vocabulary.lengthOf(tokens[count]) > 0);
    while (count < tokens.length && isShort()) add(passed, tokens[count++]);
    edges.set(place, [passed.length > wanted.length ? count - 1 : count, count]);
  }
  return edges;
}
