// The span of a prompt that is written [[like this]].
import type { Message } from "../../conversation.js";
import { InputError } from "../../errors.js";

/** A span holds no `[[`, so a run of brackets cannot make the search quadratic. */
const MARK = /\[\[(?!\[)((?:(?!\[\[).)*?)\]\](?!\])/gs;

/** The turn that holds the marked span, and where the span ends once the brackets are gone. */
export interface Mark {
  turn: number;
  end: number;
}

export function withoutMarks(text: string): string {
  return text.replace(MARK, "$1");
}

export function findMark(messages: readonly Message[], id: string): Mark | undefined {
  const found = messages.flatMap(({ content }, turn) =>
    [...content.matchAll(MARK)].map(({ index, 1: span }) => ({ turn, index, span })),
  );
  if (found.length === 0) return undefined;
  if (found.length > 1) throw notOneMark(id, found.length);
  const [{ turn, index, span }] = found;
  if (span.trim() === "") throw new InputError(`Prompt ${id} has nothing between [[ and ]].`);
  return { turn, end: index + span.trimEnd().length };
}

export function notOneMark(id: string, count: number): InputError {
  return new InputError(
    `Prompt ${id} has ${count || "no"} marked spans. ` +
      "The position mark reads one in each prompt, written [[like this]].",
  );
}
