import { InputError } from "../../errors.js";
import type { GgufFiles, ModelFiles } from "../../hub/model-files.js";
import type { TextOptions } from "../options.js";
import type { Chat } from "./chat.js";
import type { IdentifiedPrompt } from "./positions.js";

interface WarningSettings {
  model: string;
  chat?: Chat;
  system?: string;
  controlTokens: boolean;
  fileWarnings: string[];
}

/** What templates write around a turn, such as `<|user|>`, `[INST]` and `### Instruction:`. */
const TURN_MARKS = /<[|｜][^\s<>]{1,40}[|｜]>|\[\/?[A-Z_]{4,20}\]|### ?\w{1,20}:/g;

/** Says which prompts may not be read as their writer meant. `controls` matches control tokens. */
export function readingWarnings(
  prompts: IdentifiedPrompt[],
  { model, chat, system, controlTokens, fileWarnings }: WarningSettings,
  controls: RegExp,
): string[] {
  const warnings = [...fileWarnings];
  const holding = controlTokens ? [] : prompts.filter(({ text }) => text.search(controls) >= 0);
  if (holding.length > 0) {
    warnings.push(
      `${subject(holding, "holds", "hold")} a special token of ${model}, such as ` +
        `${holding[0].text.match(controls)?.[0]}, which is read as plain text. ` +
        "Pass --control-tokens to read it as that token.",
    );
  }
  const ownSystem = prompts.filter(({ messages }) => messages?.[0].role === "system");
  if (system !== undefined && ownSystem.length > 0) {
    warnings.push(
      `${subject(ownSystem, "has", "have")} a system turn, which --system leaves as it is.`,
    );
  }
  const conversations = prompts.filter(({ messages, origin }) => messages && origin !== "answer");
  if (!chat && conversations.length > 0) {
    warnings.push(
      `${model} runs without a chat template, so it reads each conversation as a plain ` +
        'transcript: "User: ...", then "Assistant: ..." on the next line.',
    );
  }
  const signs = chat ? signsOf(chat, controls) : [];
  const templated = prompts.filter(({ text }) => signs.some((sign) => text.includes(sign)));
  if (templated.length > 0) {
    warnings.push(
      `${subject(templated, "seems", "seem")} to be in the chat template of ${model} already, ` +
        "and the template is put around it again. " +
        `Pass --no-chat${controlTokens ? "" : " --control-tokens"} to read it as it is written.`,
    );
  }
  return warnings;
}

export function missingFileWarnings({ name, missing = [] }: ModelFiles): string[] {
  if (missing.length === 0) return [];
  return [
    `${missing.join(" and ")} of ${name} could not be downloaded, so any special token ` +
      "that no other file names is unknown. Run it once while online.",
  ];
}

/**
 * Where a prompt would be read otherwise than in Ollama. `template` is the GGUF file's own.
 * Throws if the options ask for a template that only Ollama has.
 */
export function ollamaWarnings(
  { name, ollama }: GgufFiles,
  template: string | undefined,
  { chat, system }: TextOptions,
): string[] {
  if (!ollama || chat === false) return [];
  if (template === undefined) {
    // A base model's template writes the prompt and nothing else.
    const addsText = ollama.template?.replace(/\{\{.*?\}\}/gs, "").trim();
    if (!addsText) return [];
    const fact =
      `Ollama keeps the chat template of ${name} outside its GGUF file, in a form that ` +
      "residprobe cannot run. For chat, use the model's GGUF file from the hub.";
    if (chat || system !== undefined) throw new InputError(fact);
    return [`${fact} Prompts are read as plain text, and --no-chat says that you want that.`];
  }
  const own = ollama.system?.trim();
  if (!own || system !== undefined || template.includes(own)) return [];
  return [
    `Ollama gives ${name} a system message from outside its GGUF file, which is not used here. ` +
      'Pass it with --system: "ollama show --system" prints it.',
  ];
}

/** Texts that a templated prompt would hold. A start or end token alone is no sign of one. */
function signsOf({ before: opening, after: closing }: Chat, controls: RegExp): string[] {
  const marks = `${opening}\n${closing}`.match(TURN_MARKS) ?? [];
  const signs = marks.filter((mark) => mark.search(controls) < 0);
  // The lines that open the user's turn and the model's.
  const headings = [opening, closing].map(
    (text) => text.trimEnd().split("\n").at(-1)?.trim() ?? "",
  );
  const isDistinctive = (heading: string) =>
    /\p{L}{2}/u.test(heading.replace(controls, "")) && /\P{L}/u.test(heading);
  const isTurn = (heading: string) => (heading.match(controls)?.length ?? 0) > 1;
  return [...signs, ...headings.filter((heading) => isDistinctive(heading) || isTurn(heading))];
}

function subject(prompts: IdentifiedPrompt[], singular: string, plural: string): string {
  const [{ id }] = prompts;
  if (prompts.length === 1) return `1 prompt (${id}) ${singular}`;
  return `${prompts.length} prompts (the first is ${id}) ${plural}`;
}
