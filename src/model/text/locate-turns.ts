// A chat template may trim, move or cut a content. So each content is given to it between two
// markers, which show where the content ends up, and which are then taken out.
import { randomInt } from "node:crypto";
import type { Message } from "../../conversation.js";
import type { Range } from "./added-tokens.js";
import type { Transcript, WrittenTurn } from "./transcript.js";

/** No template changes digits or U+FDD0, which is not a character. No text can guess the number. */
export const SECRET = `\uFDD0${randomInt(2 ** 47)}`;
/** Stands for the whitespace at either end of a content, and is lost if the template trims. */
const PADDING = "\u205F";
const [START, END, CONTROL] = ["<", ">", "!"].map((kind) => `${SECRET}${kind}`);
const MARKERS = new RegExp(
  `(${PADDING}?)${START}(\\d+);|${END}(\\d+);(${PADDING}?)|${CONTROL}`,
  "g",
);
/** What Python's `trim` takes off. JavaScript's leaves U+0085 and U+001C to U+001F. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these as whitespace.
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

interface Content {
  /** A template may strip just the new lines that begin a reply, so it is given those as they are. */
  newLines: string;
  leading: string;
  core: string;
  trailing: string;
}

/** Why the turns of a conversation cannot be found in what a template wrote. */
export class TurnsLost extends Error {}

/** Runs a template, and finds each turn in its text. A last turn by the assistant is left open. */
export function locateTurns(
  messages: readonly Message[],
  render: (messages: Message[]) => string,
  controls: RegExp,
): Transcript {
  const contents = messages.map(splitContent);
  const renderWith = (write: (core: string, index: number) => string): string =>
    render(
      contents.map(({ newLines, leading, core, trailing }, index) => ({
        role: messages[index].role,
        content: newLines + (leading && PADDING) + write(core, index) + (trailing && PADDING),
      })),
    );
  const isEmpty = (index: number): boolean => messages[index].content === "";
  const marked = renderWith((core, index) =>
    isEmpty(index)
      ? ""
      : `${START}${index};${core.replace(controls, `${CONTROL}$&`)}${END}${index};`,
  );
  // JavaScript's `trim` takes off U+FEFF too, so it is hidden from the template here.
  const comparable = (text: string): string => text.replaceAll("\uFEFF", "_");
  const withoutMarkers = marked.replace(MARKERS, "$1$4");
  const isBlank = contents.some(({ core }, index) => core === "" && !isEmpty(index));
  if (!isBlank && comparable(withoutMarkers) !== comparable(renderWith(comparable))) {
    throw new TurnsLost("changes with the user's text");
  }

  let text = "";
  let read = 0;
  const found = messages.map(() => ({ starts: [] as number[], ends: [] as Range[] }));
  const marks: Range[] = [];
  for (const match of marked.matchAll(MARKERS)) {
    const [marker, paddedStart, starts, ends, paddedEnd] = match;
    text += marked.slice(read, match.index);
    read = match.index + marker.length;
    if (starts !== undefined) {
      found[Number(starts)].starts.push(text.length);
      if (paddedStart) text += contents[Number(starts)].leading;
    } else if (ends !== undefined) {
      const coreEnd = text.length;
      if (paddedEnd) text += contents[Number(ends)].trailing;
      found[Number(ends)].ends.push([coreEnd, text.length]);
    } else marks.push([text.length, text.length + 1]);
  }
  text += marked.slice(read);

  const turns = messages.map(({ role, content }, index): WrittenTurn => {
    if (isEmpty(index)) return { role, start: 0, end: 0, origin: 0 };
    const { starts, ends } = found[index];
    if (ends.length !== 1) throw new TurnsLost(`does not write the ${role}'s text once`);
    const [[coreEnd, end]] = ends;
    const { core, trailing } = contents[index];
    const start = starts[0] ?? startOfRest(core, text, coreEnd);
    return { role, start, end, origin: coreEnd - (content.length - trailing.length) };
  });
  const last = turns[turns.length - 1];
  return {
    text: last.role === "assistant" ? text.slice(0, last.end) : text,
    turns,
    controls: marks,
  };
}

function splitContent({ role, content }: Message): Content {
  let [start, end] = [0, content.length];
  while (start < end && SPACE.test(content[start])) start++;
  while (start < end && SPACE.test(content[end - 1])) end--;
  const lines = role === "assistant" ? content.search(/[^\n]|$/) : 0;
  return {
    newLines: content.slice(0, lines),
    leading: content.slice(lines, start),
    core: content.slice(start, end),
    trailing: content.slice(end),
  };
}

/** Where what is left of a content begins, when a template has cut its start: a thinking block. */
function startOfRest(core: string, text: string, end: number): number {
  let kept = 0;
  while (kept < core.length && core[core.length - 1 - kept] === text[end - 1 - kept]) kept++;
  while (kept > 0 && SPACE.test(text[end - kept])) kept--;
  return end - kept;
}
