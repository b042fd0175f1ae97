// Tells a conversation from any other value in a file.

import { isRecord } from "../../formats/json.js";
import { isNamed, USUAL_NAMES } from "../columns/names.js";
import type { Entry, Table } from "../table.js";

const TURN_FIELDS = ["role", "content", "from", "value", "name"];
const KNOWN_ROLE = /^(system|user|assistant|human|gpt)$/i;

// In a cell's text, which may be JSON or what Python prints.
const LIST_OF_OBJECTS = /^\[\s*[{\]]/;
const ROLE_FIELD = /["'](role|from)["']\s*:/;
const CONTENT_FIELD = /["'](content|value)["']\s*:/;
const ONE_TURN = /["'](role|from)["']\s*:\s*["'](system|user|assistant|human|gpt)["']/i;
const EXCHANGE = [/[{,]\s*["']prompt["']\s*:/, /[{,]\s*["']response["']\s*:/];

function isTurn(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value)) return false;
  return ("role" in value && "content" in value) || ("from" in value && "value" in value);
}

/** Whether a JSON value is a list of turns, or one turn. A field named `messages` always is. */
export function isConversation(value: unknown, field = ""): boolean {
  if (!Array.isArray(value)) return isTurn(value) && KNOWN_ROLE.test(String(roleOf(value)));
  return value.some(isTurn) || isNamed(field, USUAL_NAMES.conversation);
}

/** Whether a list's items are turns and nothing more, so that they cannot be a table's rows. */
export function holdsOnlyTurns(list: unknown): list is Record<string, unknown>[] {
  const isBare = (item: unknown) =>
    isTurn(item) && Object.keys(item).every((key) => TURN_FIELDS.includes(key));
  return Array.isArray(list) && list.length > 0 && list.every(isBare);
}

export function roleOf(turn: Record<string, unknown>): unknown {
  return turn.role ?? turn.from;
}

/** A content as one text, whether it is a text or a list of text parts. Otherwise undefined. */
export function joinParts(content: unknown): string | undefined {
  const texts = [content].flat().map((part) => {
    return isRecord(part) && /(^|_)text$/.test(String(part.type ?? "text")) ? part.text : part;
  });
  return texts.every((text) => typeof text === "string") ? texts.join("") : undefined;
}

/** The source of the conversation in a cell. Undefined if the cell holds anything else. */
export function conversationSource(entry: Entry, column: string): string | undefined {
  const value = entry.cells.get(column) ?? "";
  if (typeof value !== "string") return Array.isArray(value) ? undefined : value.json;
  if (!/^\s*[[{]/.test(value)) return undefined;
  const text = value.trim();
  const isList = LIST_OF_OBJECTS.test(text);
  if (isList && isNamed(column, USUAL_NAMES.conversation)) return text;
  // JSON can hold a list, so a string there is meant as text.
  if (!entry.isTabular) return undefined;
  const hasTurns = isList
    ? text.endsWith("]") && ROLE_FIELD.test(text) && CONTENT_FIELD.test(text)
    : /^\{\s*["']/.test(text) &&
      text.endsWith("}") &&
      [[ONE_TURN, CONTENT_FIELD], EXCHANGE].some((all) => all.every((sign) => sign.test(text)));
  return hasTurns ? text : undefined;
}

export function holdsConversations({ entries }: Table, column: string): boolean {
  return entries.some((entry) => conversationSource(entry, column) !== undefined);
}
