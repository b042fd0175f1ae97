// A prompt as the one text that is tokenized, and where its turns lie in that text.
import type { Message } from "../../conversation.js";
import type { Range } from "./added-tokens.js";

/** The characters from `start` up to `end` are a turn's content. */
export interface WrittenTurn {
  role: Message["role"];
  start: number;
  end: number;
  /** Where the content's first character would be, if no template had cut anything from it. */
  origin: number;
}

export interface Transcript {
  text: string;
  /** One for each message. */
  turns: WrittenTurn[];
  /** The names of control tokens that came from a content, wherever a template put them. */
  controls?: Range[];
}

const SPEAKERS = { system: "System: ", user: "User: ", assistant: "Assistant: " };

/** A conversation for a model with no chat template: each turn on a line, after its speaker. */
export function plainTranscript(messages: readonly Message[]): Transcript {
  const transcript = joined(messages, (role, at) => (at > 0 ? "\n" : "") + SPEAKERS[role]);
  if (messages.at(-1)?.role !== "assistant") transcript.text += `\n${SPEAKERS.assistant.trim()}`;
  return transcript;
}

/** The contents with nothing between them. */
export function bareTranscript(messages: readonly Message[]): Transcript {
  return joined(messages, () => "");
}

function joined(
  messages: readonly Message[],
  opening: (role: Message["role"], index: number) => string,
): Transcript {
  let text = "";
  const turns = messages.map(({ role, content }, index) => {
    text += opening(role, index);
    const start = text.length;
    text += content;
    return { role, start, end: text.length, origin: start };
  });
  return { text, turns };
}
