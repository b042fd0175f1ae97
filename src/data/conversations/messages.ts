import { type Message, ROLES } from "../../conversation.js";
import { isRecord } from "../../formats/json.js";
import { tidyText } from "../prompts.js";
import { checkLimit, type Entry, locate, quote, rowError } from "../table.js";
import { conversationSource, joinParts, roleOf } from "./cells.js";
import { parseLiteral } from "./literal.js";

/** ShareGPT's names for the roles. */
const OTHER_NAMES = new Map([
  ["human", "user"],
  ["gpt", "assistant"],
]);
const TURN_FORM = 'Write each turn as {"role": "user", "content": "..."}.';

/** The turns of the conversation in a cell. Undefined if the cell holds anything else. */
export function readMessages(entry: Entry, column: string, keep = false): Message[] | undefined {
  const source = conversationSource(entry, column);
  if (source === undefined) return undefined;
  const name = quote(column);
  if (typeof entry.cells.get(column) === "string") {
    // Bounds the parser's work. An escape takes at most six characters for one.
    checkLimit(`${locate(entry)}: the prompt`, "characters", source.length / 6);
  }
  const value = parseLiteral(source);
  if (value === undefined) {
    throw rowError(
      entry,
      `${name} starts as a conversation, but is not valid JSON. Look for a stray or missing ` +
        "comma, quote or bracket, or a cell that was cut short.",
    );
  }
  const turns = turnsIn(value);
  if (turns.length === 0) {
    throw rowError(entry, `${name} is an empty conversation. Write its turns, or remove the row.`);
  }
  return turns.map((turn, index) => {
    const subject = `turn ${index + 1} of ${name}`;
    const { role, content } = readTurn(entry, subject, turn);
    if (index === turns.length - 1 && content.trim() === "") {
      throw rowError(entry, `${subject}, the last, is empty. Write its text, or remove the turn.`);
    }
    return { role, content: tidyText(entry, subject, content, keep) };
  });
}

/** A list of turns, one turn, or a prompt with its response. */
function turnsIn(value: unknown): unknown[] {
  if (!isRecord(value) || !("prompt" in value && "response" in value)) return [value].flat();
  return [
    ...(value.system ? [{ role: "system", content: value.system }] : []),
    { role: "user", content: value.prompt },
    { role: "assistant", content: value.response },
  ];
}

function readTurn(entry: Entry, subject: string, turn: unknown): Message {
  const given = isRecord(turn) ? roleOf(turn) : undefined;
  if (!isRecord(turn) || typeof given !== "string") {
    throw rowError(entry, `${subject} has no role. ${TURN_FORM}`);
  }
  const key = given.trim().toLowerCase();
  const role = ROLES.find((known) => known === (OTHER_NAMES.get(key) ?? key));
  if (role === undefined) {
    throw rowError(
      entry,
      `${subject} has the role ${quote(given)}. Use "system", "user" or "assistant", or remove ` +
        "the turn.",
    );
  }
  if ([turn.tool_calls ?? [], turn.function_call ?? []].flat().length > 0) {
    throw rowError(entry, `${subject} calls a tool, and only text is read. Remove the call.`);
  }
  const value = turn.content ?? turn.value;
  const content = joinParts(value);
  if (content !== undefined) return { role, content };
  if (value === undefined || value === null) {
    throw rowError(entry, `${subject} has no content. ${TURN_FORM}`);
  }
  const part = [value].flat().find((item) => joinParts(item) === undefined);
  const found = isRecord(part) && typeof part.type === "string" ? part.type : JSON.stringify(part);
  throw rowError(
    entry,
    `${subject} holds ${quote(found)}, which is not text. Give a string, or a list of text parts.`,
  );
}
