// Puts a prompt, its suffix and its answer into the one text that the model reads.
import type { Message } from "../../conversation.js";
import { InputError } from "../../errors.js";
import type { Chat } from "./chat.js";
import { findMark, withoutMarks } from "./marks.js";
import type { IdentifiedPrompt } from "./positions.js";
import { bareTranscript, plainTranscript, type Transcript } from "./transcript.js";

/** Its turns are the prompt's own, and end before any suffix or answer. */
export interface Composed extends Transcript {
  /** Every content, with the suffix and the answer. None of it may be read as a control token. */
  contents: [start: number, end: number][];
  markEnd?: number;
  answerStart?: number;
}

/** An answer follows these with no space between. So it does a straight quote that opens. */
const OPEN_END = /(?:[\s\p{Ps}\p{Pi}]|(?:^|\s)["'])$/u;

export function compose(
  prompt: IdentifiedPrompt,
  chat: Chat | undefined,
  { suffix = "", marks = false }: { suffix?: string; marks?: boolean },
): Composed {
  const { id, scoredAnswer } = prompt;
  const isBare = !chat && (!prompt.messages || prompt.origin === "answer");
  const given = isBare ? bareTurns(prompt) : (prompt.messages ?? [userTurn(prompt.text)]);
  const mark = marks ? findMark(given, id) : undefined;
  const messages = given.map(({ role, content }) => ({
    role,
    content: marks ? withoutMarks(content) : content,
  }));
  const last = messages[messages.length - 1];
  const isTrimmed = chat?.trimsEnd && suffix !== "";
  const ownLength = (isTrimmed ? last.content.trimEnd() : last.content).length;
  last.content += suffix;

  const askedLength = last.content.length;
  const opensReply = !isBare && last.role !== "assistant";
  if (scoredAnswer !== undefined) {
    const isJoined = OPEN_END.test(last.content.slice(-2)) || /^\s/.test(scoredAnswer);
    if (opensReply) messages.push({ role: "assistant", content: scoredAnswer });
    else last.content += (isJoined ? "" : " ") + scoredAnswer;
  }

  const written =
    chat?.write(messages, id) ?? (isBare ? bareTranscript : plainTranscript)(messages);
  const turns = written.turns.slice(0, given.length);
  const asked = turns[turns.length - 1];
  const composed: Composed = {
    ...written,
    turns,
    contents: written.turns.map(({ start, end }) => [start, end]),
  };
  if (scoredAnswer !== undefined) {
    const reply = written.turns[given.length]?.start;
    // The space that a template puts before a reply is the answer's, as it would be in its token.
    const spaces = written.text[reply - 1] === " " ? 1 : 0;
    composed.answerStart = opensReply ? reply - spaces : asked.origin + askedLength;
  }
  if (last.content.length > ownLength) asked.end = Math.min(asked.end, asked.origin + ownLength);
  if (mark) {
    composed.markEnd = turns[mark.turn].origin + mark.end;
    if (composed.markEnd <= turns[mark.turn].start) {
      throw new InputError(`The chat template leaves out the marked span of prompt ${id}.`);
    }
  }
  return composed;
}

function userTurn(content: string): Message {
  return { role: "user", content };
}

/** One text as it is written. If it is a question and an answer, the answer is its reply. */
function bareTurns({ text, messages }: IdentifiedPrompt): Message[] {
  const at = messages ? text.lastIndexOf(messages[messages.length - 1].content.trim()) : -1;
  if (at <= 0) return [userTurn(text)];
  return [userTurn(text.slice(0, at)), { role: "assistant", content: text.slice(at) }];
}
