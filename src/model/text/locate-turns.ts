// A chat template may trim, move or cut a content. So each content is given to it between two
// markers, which show where the content ends up, and which are then taken out.
import { randomInt } from "node:crypto";
import type { Message } from "../../conversation.js";
import type { Range } from "./added-tokens.js";
import { SPACE, strip } from "./jinja.js";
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
  const withoutMarkers = marked.replace(MARKERS, "$1$4");
  const isBlank = contents.some(({ core }, index) => core === "" && !isEmpty(index));
  if (!isBlank && withoutMarkers !== renderWith((core) => core)) {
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
    if (ends.length === 0) throw new TurnsLost(`leaves out the ${role}'s text`);
    if (ends.length > 1) throw new TurnsLost(`does not write the ${role}'s text once`);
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
  const start = content.length - strip("lstrip", content).length;
  const end = Math.max(start, strip("rstrip", content).length);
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
