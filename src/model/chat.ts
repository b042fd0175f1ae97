import { InputError } from "../errors.js";
import type { Vocabulary } from "./vocabulary.js";

/** A prompt's text with what goes around it, each ready for `Vocabulary.encode`. */
export interface Framed {
  before: string;
  text: string;
  after: string;
}

export type Frame = (text: string) => Framed;

export interface ChatSettings {
  model: string;
  template: string;
  /** The template's variables, such as `bos_token`. */
  specialTokens: Record<string, string>;
  system?: string;
  controlTokens: boolean;
}

const PLACEHOLDER = "\uFDD1";

/** Puts a text in the user's turn of the model's own template, and opens the model's turn. */
export async function chatFrame(settings: ChatSettings, vocabulary: Vocabulary): Promise<Frame> {
  const { Template } = await import("@huggingface/jinja");
  const { model, system, specialTokens, controlTokens } = settings;
  const refuse = (cause: string): InputError =>
    new InputError(`The chat template of ${model} ${cause}. Pass --no-chat to do without it.`);
  const asText = (text: string): string => (controlTokens ? text : vocabulary.shield(text));
  const opening = system === undefined ? [] : [{ role: "system", content: asText(system) }];

  let template: InstanceType<typeof Template> | undefined;
  const render = (text: string): string => {
    const messages = [...opening, { role: "user", content: asText(text) }];
    try {
      template ??= new Template(settings.template);
      const variables = { ...specialTokens, messages, add_generation_prompt: true };
      return vocabulary.withControls(template.render(variables));
    } catch (error) {
      throw refuse(`failed: ${(error as Error).message}`);
    }
  };

  const [before, after, ...more] = render(PLACEHOLDER).split(PLACEHOLDER);
  if (after === undefined || more.length > 0) throw refuse("does not write the user's text once");
  return (text) => {
    const whole = render(text);
    if (!whole.startsWith(before) || !whole.endsWith(after)) {
      throw refuse("changes with the user's text");
    }
    return { before, text: whole.slice(before.length, whole.length - after.length), after };
  };
}
