// A prompt made of turns, as datasets and models both see it.

export const ROLES = ["system", "user", "assistant"] as const;

/** One turn of a conversation. */
export interface Message {
  role: (typeof ROLES)[number];
  content: string;
}

/** What a prompt has besides its `text` when it is a conversation. */
export interface Turns {
  /** The model reads these, and text baselines read `text`, which holds their contents. */
  messages?: readonly Message[];
  /**
   * Set when the turns were put together from a file's columns.
   * `answer`: a question and one of its answers. A model with no chat template reads `text`.
   * `columns`: a prompt with its system prompt or its response.
   */
  origin?: "answer" | "columns";
  /** For a question and an answer after a system prompt: the two as one text. */
  oneText?: string;
}

/** The one text that a row was before its columns were read as turns. Other prompts stay as they are. */
export function asOneText<Prompt extends Turns & { text: string }>(prompt: Prompt): Prompt {
  const { messages, origin, text } = prompt;
  if (!messages || !origin) return prompt;
  const asked = messages.find(({ role }) => role === "user")?.content ?? text;
  return {
    ...prompt,
    text: origin === "answer" ? text : (prompt.oneText ?? asked),
    messages: undefined,
    origin: undefined,
  };
}

/** The contents of the turns, one after another on lines of their own. */
export function contentsOf(messages: readonly Message[]): string {
  return messages.map(({ content }) => content).join("\n");
}

/** A prompt without its id: a text, and its turns if it is a conversation. */
export interface PromptBody extends Turns {
  text: string;
}

/** Gives `target` the turns of `source`. A plain prompt gains no fields, and so takes no more memory. */
export function withTurns<Target extends object>(target: Target, source: Turns): Target & Turns {
  const { messages, origin, oneText } = source;
  if (messages === undefined) return target;
  return Object.assign(target, { messages }, origin && { origin }, oneText && { oneText });
}

/** Equal for two prompts with the same turns. A text is the same as one turn of the user's. */
export function promptKey({ text, messages }: PromptBody): string {
  if (messages === undefined || (messages.length === 1 && messages[0].role === "user")) return text;
  return JSON.stringify(messages.map(({ role, content }) => [role, content]));
}
