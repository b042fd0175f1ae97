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
}

/** The contents of the turns, one after another on lines of their own. */
export function contentsOf(messages: readonly Message[]): string {
  return messages.map(({ content }) => content).join("\n");
}
