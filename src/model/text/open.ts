import { InputError } from "../../errors.js";
import { digestOf } from "../identity.js";
import type { TextOptions } from "../options.js";
import { openChat } from "./chat.js";
import type { NamedTokens } from "./definition.js";
import { PromptTokenizer, type TokenizerSettings } from "./tokenizer.js";
import type { Vocabulary } from "./vocabulary.js";

/** What a model's files say about text, whatever their format. */
export interface TextSource {
  vocabulary: Vocabulary;
  named: NamedTokens;
  template?: string;
  /** The start token, and whether it goes before a text that is in no template. */
  start?: number;
  addsStart: boolean;
  stops: number[];
  /** Warnings that hold for every prompt. */
  fileWarnings?: string[];
}

/** Applies the user's options to a model's tokenizer and template. */
export async function openTokenizer(
  source: TextSource,
  sizes: Pick<TokenizerSettings, "model" | "context" | "rows">,
  options: TextOptions,
): Promise<PromptTokenizer> {
  const { vocabulary, named, template, start, stops, fileWarnings = [] } = source;
  const { model } = sizes;
  const { chat: isChat = template !== undefined, system, controlTokens = false } = options;
  if (isChat && template === undefined) {
    throw new InputError(`${model} has no chat template. Leave out --chat.`);
  }
  if (system !== undefined && !isChat) {
    throw new InputError(`--system needs a chat template, and ${model} is being run without one.`);
  }
  const chat =
    isChat && template !== undefined
      ? await openChat({ model, template, named, system }, vocabulary)
      : undefined;

  const starts = options.bos ?? (!isChat && source.addsStart);
  if (starts && start === undefined) {
    throw new InputError(`${model} has no start token. Pass --no-bos.`);
  }
  let digest: string | undefined;
  return new PromptTokenizer(vocabulary, {
    ...sizes,
    start: starts ? start : undefined,
    stops,
    chat,
    system,
    controlTokens,
    get tokenizerDigest() {
      digest ??= digestOf(vocabulary.digest(), start);
      return digest;
    },
    templateDigest: chat?.digest,
    fileWarnings,
  });
}
