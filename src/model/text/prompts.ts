// The forms that a caller's prompt may take, checked and brought to one.
import { contentsOf, type Message, ROLES, withTurns } from "../../conversation.js";
import { InputError, invalid } from "../../errors.js";
import type { Prompt } from "../types.js";
import type { IdentifiedPrompt } from "./positions.js";

/** A prompt with no id is named by its place in the list. */
export function identify(prompt: Prompt, index: number): IdentifiedPrompt {
  const given: Partial<IdentifiedPrompt> = Array.isArray(prompt)
    ? { messages: prompt }
    : typeof prompt === "object" && prompt !== null
      ? (prompt as Partial<IdentifiedPrompt>)
      : { text: prompt };
  const { messages, scoredAnswer } = given;
  const id = given.id ? String(given.id) : `#${index + 1}`;
  if (messages !== undefined) checkMessages(messages, id);
  const text = given.text ?? (messages && contentsOf(messages));
  if (typeof text !== "string") {
    const expected = "role" in given ? "a list of messages, in a list of prompts," : "a string";
    throw invalid(`prompt ${id}`, expected, text);
  }
  const identified: IdentifiedPrompt = withTurns({ id, text }, given);
  if (scoredAnswer === undefined) return identified;
  if (typeof scoredAnswer !== "string" || scoredAnswer.trim() === "") {
    throw invalid(`the answer to prompt ${id}`, "some text", scoredAnswer);
  }
  return { ...identified, scoredAnswer };
}

function checkMessages(messages: readonly Message[], id: string): void {
  if (!Array.isArray(messages) || messages.length === 0) {
    throw invalid(`the messages of prompt ${id}`, "a list of at least one", messages);
  }
  for (const [index, message] of messages.entries()) {
    const turn = `turn ${index + 1} of prompt ${id}`;
    if (!ROLES.includes(message?.role)) {
      throw invalid(`the role of ${turn}`, `one of ${ROLES.join(", ")}`, message?.role);
    }
    if (typeof message.content !== "string") {
      throw invalid(`the content of ${turn}`, "a string", message.content);
    }
  }
  if (messages[messages.length - 1].content.trim() === "") {
    throw new InputError(`The last turn of prompt ${id} is empty. Write it, or leave it out.`);
  }
}
