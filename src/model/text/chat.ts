import type { Message } from "../../conversation.js";
import { InputError } from "../../errors.js";
import { digestOf } from "../identity.js";
import type { NamedTokens } from "./definition.js";
import { openTemplate } from "./jinja.js";
import { locateTurns, SECRET, TurnsLost } from "./locate-turns.js";
import type { Transcript } from "./transcript.js";
import type { Vocabulary } from "./vocabulary.js";

/** A model's chat template. */
export interface Chat {
  /** Opens the assistant's turn, or leaves it open. `id` names the prompt in errors. */
  write(messages: readonly Message[], id: string): Transcript;
  /** What it writes before and after a prompt that is one text. */
  before: string;
  after: string;
  /** Whether it takes the whitespace off the end of the user's turn. */
  trimsEnd: boolean;
  /** A sha256 of the template and of the tokens that it names. */
  digest: string;
}

export interface ChatSettings {
  model: string;
  template: string;
  named: NamedTokens;
  /** Goes first in every conversation that has no system turn of its own. */
  system?: string;
}

export async function openChat(settings: ChatSettings, vocabulary: Vocabulary): Promise<Chat> {
  const { model, named, system } = settings;
  // Jinja reads every line end as \n.
  const source = settings.template.replace(/\r\n?/g, "\n");
  const unknown = unknownTokens(source, named);
  const known = Object.entries(named).filter(([, token]) => token !== null);
  const variables = {
    ...Object.fromEntries([...known, ...unknown.map((role) => [role, `${SECRET}${role};`])]),
    tools: null,
    documents: null,
  };

  const template = await openTemplate(source);
  const render = (messages: Message[]): string => {
    const add_generation_prompt = messages.at(-1)?.role !== "assistant";
    const text = template({ ...variables, messages, add_generation_prompt });
    const missing = unknown.find((role) => text.includes(`${SECRET}${role};`));
    if (!missing) return text;
    throw new TurnsLost(`writes ${missing}, which none of its files names`);
  };
  const write = (messages: readonly Message[], id?: string): Transcript => {
    const opening: Message[] =
      system === undefined || messages[0].role === "system"
        ? []
        : [{ role: "system", content: system }];
    try {
      const all = locateTurns([...opening, ...messages], render, vocabulary.controlPattern);
      return { ...all, turns: all.turns.slice(opening.length) };
    } catch (error) {
      const { message } = error as Error;
      const cause = error instanceof TurnsLost ? message : `failed: ${message.replace(/\.$/, "")}`;
      const roles = messages.map(({ role }) => role).join(", ");
      const subject = id === undefined ? "The" : `Prompt ${id} has the turns ${roles}, and the`;
      throw new InputError(
        `${subject} chat template of ${model} ${cause}. Pass --no-chat to do without it.`,
      );
    }
  };

  const { text, turns } = write([{ role: "user", content: "a " }]);
  const [{ start, end }] = turns;
  return {
    write,
    before: text.slice(0, start),
    after: text.slice(end),
    trimsEnd: text[end - 1] !== " ",
    digest: digestOf(
      source.replace(/\n$/, ""),
      known.filter(([role]) => source.includes(role)).sort(),
    ),
  };
}

/** The variables such as `bos_token` that have no value, and that the template never tests for. */
function unknownTokens(source: string, named: NamedTokens): string[] {
  const isTested = (role: string): boolean =>
    new RegExp(
      String.raw`\b(if|elif|not|and|or|set)[\s(]+${role}\b|\b${role}\s*(is\b|or\b|\|\s*default)`,
    ).test(source);
  const roles = new Set(source.match(/\b\w+_token\b/g));
  return [...roles].filter((role) => !Object.hasOwn(named, role) && !isTested(role));
}
