// A prompt as JSON, which is how a study saves one that a plain cell would not give back exactly.
import { z } from "zod";
import { type PromptBody, ROLES } from "../../conversation.js";
import { parseRecord } from "../../formats/json.js";
import { cell, checkLimit, type Entry, locate, quote, rowError } from "../table.js";

export const EXACT_COLUMN = "prompt_json";

const PROMPT = z.strictObject({
  text: z.string().min(1),
  messages: z
    .array(z.strictObject({ role: z.enum(ROLES), content: z.string() }))
    .min(1)
    .optional(),
  origin: z.enum(["answer", "columns"]).optional(),
});

export function readExactPrompt(entry: Entry): PromptBody {
  const { data } = PROMPT.safeParse(parseRecord(cell(entry, EXACT_COLUMN)));
  if (!data) {
    throw rowError(
      entry,
      `${quote(EXACT_COLUMN)} is not a prompt as a study saves it, such as {"text": "..."}. ` +
        "Restore the cell, or name another column with --text.",
    );
  }
  checkLimit(`${locate(entry)}: the prompt`, "characters", data.text.length);
  return data;
}
