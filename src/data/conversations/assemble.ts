// Puts a row's cells together as one prompt: a text, or the turns of a conversation.

import { contentsOf, type Message, type PromptBody, type Turns } from "../../conversation.js";
import type { PairColumns } from "../columns/roles.js";
import type { PromptColumns } from "../columns/turns.js";
import { afterQuestion, instructionText, promptText, spaced } from "../prompts.js";
import { cell, checkLimit, type Entry, locate, quote, rowError } from "../table.js";
import { EXACT_COLUMN, readExactPrompt } from "./exact.js";
import { readMessages } from "./messages.js";

const user = (content: string): Message => ({ role: "user", content });
const assistant = (content: string): Message => ({ role: "assistant", content });

/** The prompt in `columns.text`, with the row's system prompt and response. */
export function rowPrompt(entry: Entry, columns: PromptColumns, keep = false): PromptBody {
  if (columns.text === EXACT_COLUMN) return readExactPrompt(entry);
  const messages = readMessages(entry, columns.text, keep);
  if (messages) return conversation(entry, columns, messages, keep);
  return textPrompt(
    entry,
    columns,
    instructionText(entry, columns.text, columns.input, keep),
    keep,
  );
}

/** A decoy stands in for the cell of the prompt that it looks like, among the row's other turns. */
export function decoyPrompt(entry: Entry, decoy: PromptColumns, like: PromptColumns, keep = false) {
  const { system = like.system, response = like.response } = decoy;
  const columns = { text: decoy.text, system, response };
  const own = readMessages(entry, decoy.text, keep);
  if (own) {
    if (own[0].role === "system") columns.system = decoy.system;
    if (own.at(-1)?.role === "assistant") columns.response = decoy.response;
    return conversation(entry, columns, own, keep);
  }
  const original = decoy.response === undefined && readMessages(entry, like.text, keep);
  if (!original) return rowPrompt(entry, columns, keep);
  if (spoken(original).length !== 1) {
    throw rowError(
      entry,
      `${quote(decoy.text)} is one text, but ${quote(like.text)} has several turns that it could ` +
        "replace. Give the decoy as a whole conversation.",
    );
  }
  const content = promptText(entry, decoy.text, keep);
  const turns = original.map((turn) => (turn.role === "system" ? turn : { ...turn, content }));
  return conversation(entry, columns, turns, keep);
}

/** One prompt of a pair, after its question if it has one. */
export function pairPrompt(entry: Entry, side: PromptColumns, pair: PairColumns, keep = false) {
  if (pair.question === undefined) return rowPrompt(entry, side, keep);
  const own = readMessages(entry, side.text, keep);
  let opening = readMessages(entry, pair.question, keep);
  if (opening === undefined) {
    const question = instructionText(entry, pair.question, pair.input, keep);
    if (own === undefined) return answerPrompt(entry, side, pair, question, keep);
    const isInside = own.some((turn) => isSame(turn, user(question)));
    opening = isInside ? [] : [user(question)];
  }
  if (own) return conversation(entry, side, continued(opening, own), keep);
  const text = promptText(entry, side.text, keep);
  const turns = pair.areAnswers ? withReply(opening, text) : [...opening, user(text)];
  return conversation(entry, side, turns, keep);
}

/** A question and one text of its pair, where neither cell is a conversation. */
function answerPrompt(
  entry: Entry,
  side: PromptColumns,
  { areAnswers, repeatsQuestion }: PairColumns,
  question: string,
  keep: boolean,
): PromptBody {
  let answer = promptText(entry, side.text, keep);
  const text = repeatsQuestion ? answer : spaced(question, answer);
  if (!areAnswers) return textPrompt(entry, side, text, keep);
  if (repeatsQuestion) {
    const rest = afterQuestion(text, question);
    if (rest === undefined) return textPrompt(entry, side, text, keep);
    answer = keep ? rest : rest.trim();
  }
  const messages = [user(question), assistant(answer)];
  if (side.system === undefined) return { text, messages, origin: "answer" };
  return { ...conversation(entry, side, messages, keep, "columns"), oneText: text };
}

function textPrompt(entry: Entry, columns: PromptColumns, text: string, keep: boolean): PromptBody {
  if (columns.system === undefined && columns.response === undefined) return { text };
  return conversation(entry, columns, [user(text)], keep, "columns");
}

/** `turns` between the row's system prompt and its response. */
function conversation(
  entry: Entry,
  { text: column, system, response }: PromptColumns,
  turns: readonly Message[],
  keep: boolean,
  origin?: Turns["origin"],
): PromptBody {
  const messages = [...turns];
  /** Whether `turn` is still missing at the end of the conversation where `present` is. */
  function isMissing(turn: Message, present: Message | undefined, from: string, flag: string) {
    if (present?.role !== turn.role) return true;
    if (isSame(present, turn)) return false;
    throw rowError(
      entry,
      `${quote(column)} has its own ${turn.role} turn, and ${quote(from)} holds another. ` +
        `Remove one, or pass ${flag} none.`,
    );
  }

  if (system !== undefined && cell(entry, system) !== "") {
    const given = readMessages(entry, system, keep);
    const content = given ? contentsOf(given) : promptText(entry, system, keep);
    const turn: Message = { role: "system", content };
    if (isMissing(turn, messages[0], system, "--system-column")) messages.unshift(turn);
  }
  if (response !== undefined) {
    if (cell(entry, response) === "") {
      throw rowError(
        entry,
        `${quote(response)} is empty. Write the assistant's reply, or pass --response-column none.`,
      );
    }
    const reply = readMessages(entry, response, keep) ?? [
      assistant(promptText(entry, response, keep)),
    ];
    if (isMissing(reply[0], messages.at(-1), response, "--response-column")) {
      for (const turn of reply) messages.push(turn);
    }
  }
  const text = contentsOf(messages);
  checkLimit(`${locate(entry)}: the prompt`, "characters", text.length);
  return origin ? { text, messages, origin } : { text, messages };
}

/** `own` after `opening`, unless it is a whole conversation already. Then it lacks only a system turn. */
function continued(opening: Message[], own: Message[]): Message[] {
  const [asked, [first]] = [spoken(opening), spoken(own)];
  const isRepeated = asked.length > 0 && first !== undefined && isSame(asked[0], first);
  const asksAnew = first?.role === "user" && asked.at(-1)?.role !== "assistant";
  if (!isRepeated && !asksAnew) return [...opening, ...own];
  return own[0].role === "system" ? own : [...opening.filter(isSystem), ...own];
}

/** A reply that was begun goes on. */
function withReply(turns: Message[], reply: string): Message[] {
  const last = turns.at(-1);
  if (last?.role !== "assistant") return [...turns, assistant(reply)];
  return turns.with(-1, assistant(spaced(last.content, reply)));
}

function isSystem({ role }: Message): boolean {
  return role === "system";
}

function spoken(turns: Message[]): Message[] {
  return turns.filter((turn) => !isSystem(turn));
}

function isSame(a: Message, b: Message): boolean {
  return a.role === b.role && a.content.trim() === b.content.trim();
}

/** Whether a pair's question, if it has one, is anywhere in the prompt that was made with it. */
export function holdsQuestion(
  entry: Entry,
  { question }: PairColumns,
  prompt: PromptBody,
): boolean {
  if (question === undefined || prompt.messages === undefined || prompt.origin) return true;
  const turns = readMessages(entry, question) ?? [user(promptText(entry, question))];
  const asked = turns.findLast(({ role }) => role === "user")?.content ?? "";
  return prompt.text.replace(/\r\n?/g, "\n").includes(asked);
}
