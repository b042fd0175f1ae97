import { InputError, invalid } from "../../errors.js";
import { parse, parseOptions } from "../../options.js";
import { ENCODE_OPTIONS, type EncodeOptions, TOKEN_IDS } from "../options.js";
import { PROMPTS, type Prompt, type Tokenizer } from "../types.js";
import type { Frame } from "./chat.js";
import {
  type EncodedPrompt,
  type IdentifiedPrompt,
  sharedLength,
  type TokenView,
} from "./positions.js";
import type { Part, Vocabulary } from "./vocabulary.js";
import { readingWarnings } from "./warnings.js";

/** A text with more characters than this for each token of the context is refused untokenized. */
const CHARACTERS_PER_TOKEN = 64;
const MAX_CHARACTERS = 2_000_000;

export interface TokenizerSettings {
  model: string;
  context: number;
  /** The rows of the model's embedding. */
  rows: number;
  /** The token to put first, if any. */
  start?: number;
  /** The tokens that end a continuation. */
  stops: number[];
  chat?: Frame;
  system?: string;
  controlTokens: boolean;
  /** A sha256 of all that decides a text's tokens. It is computed when it is first read. */
  readonly tokenizerDigest: string;
  /** A sha256 of the chat template, if it is in use. */
  templateDigest: string | undefined;
  /** Files of the tokenizer that could not be downloaded. */
  missingFiles: string[];
}

function withId(prompt: Prompt, index: number): IdentifiedPrompt {
  const id = typeof prompt === "object" && prompt?.id ? String(prompt.id) : `#${index + 1}`;
  const text = typeof prompt === "string" ? prompt : prompt?.text;
  if (typeof text !== "string") throw invalid(`prompt ${id}`, "a string", text);
  return { id, text };
}

export class PromptTokenizer implements Tokenizer {
  /** What the chat template puts before every prompt. */
  private openingTokens?: number[];
  /** The prompts that this tokenizer has encoded, and what from. */
  private readonly sources = new WeakMap<object, { text: string; suffix: string }>();

  constructor(
    private readonly vocabulary: Vocabulary,
    readonly settings: TokenizerSettings,
  ) {}

  encode(text: string): number[] {
    this.checkText(text, "The text");
    return this.vocabulary.encode([this.partOf(text)]);
  }

  decode(tokens: readonly number[]): string {
    return this.vocabulary.decode(parse(TOKEN_IDS, tokens, "tokens"));
  }

  view(tokens: readonly number[]): TokenView[] {
    return this.vocabulary.view(parse(TOKEN_IDS, tokens, "tokens"));
  }

  encodePrompts(prompts: readonly Prompt[], given?: EncodeOptions): EncodedPrompt[] {
    const options = parseOptions(ENCODE_OPTIONS, given);
    parse(PROMPTS, prompts, "prompts");
    return Array.from(prompts, (prompt: Prompt, index) =>
      this.encodePrompt(prompt, index, options),
    );
  }

  /** What may be read otherwise than the user means. It tokenizes nothing. */
  warnings(prompts: readonly Prompt[]): string[] {
    parse(PROMPTS, prompts, "prompts");
    const named = Array.from(prompts, withId);
    return readingWarnings(named, this.settings, this.vocabulary.controlPattern);
  }

  encodePrompt(prompt: Prompt, index: number, options: EncodeOptions): EncodedPrompt {
    const { suffix = "", newTokens = 0 } = options;
    const { id, text } = withId(prompt, index);
    const ownSuffix = this.suffixOf(prompt);
    if (ownSuffix !== undefined) {
      if ((options.suffix ?? ownSuffix) !== ownSuffix) {
        const expected = `${JSON.stringify(ownSuffix)}, which prompt ${id} was encoded with,`;
        throw invalid("suffix", expected, suffix);
      }
      return this.checkTokens(prompt as EncodedPrompt, newTokens);
    }
    this.checkText(text, `Prompt ${id}`);
    this.checkText(suffix, "The suffix");

    const { before = [], after = [], write = String } = this.settings.chat ?? {};
    const whole = write(text + suffix);
    const own = suffix ? write(text) : whole;
    this.openingTokens ??= this.vocabulary.encode(before);
    const tokens = this.vocabulary.encode([...before, this.partOf(whole), ...after]);
    const goesOn = suffix !== "" || after.length > 0;
    const upToEnd = goesOn ? this.vocabulary.encode([...before, this.partOf(own)]) : tokens;
    // A token that straddles either edge of the text counts as part of it.
    const [textStart] = this.edge(tokens, this.openingTokens);
    const [, textEnd] = this.edge(tokens, upToEnd);
    if (own === "" || textEnd <= textStart) {
      throw new InputError(`Prompt ${id} is empty: it has 0 tokens, and needs at least 1.`);
    }
    const encoded = this.withStart({ id, text, tokens, textStart, textEnd });
    this.sources.set(encoded, { text, suffix });
    return this.checkTokens(encoded, newTokens);
  }

  /** The suffix that this tokenizer encoded a prompt with, or undefined for any other prompt. */
  suffixOf(prompt: Prompt): string | undefined {
    if (typeof prompt === "string") return undefined;
    const source = this.sources.get(prompt);
    return source?.text === prompt.text ? source.suffix : undefined;
  }

  private partOf(text: string): Part {
    return { text, isLiteral: !this.settings.controlTokens };
  }

  /** How many of `tokens` lie wholly within the text that `prefix` spells, and how many touch it. */
  private edge(tokens: number[], prefix: number[]): [within: number, touching: number] {
    let end = sharedLength(tokens, prefix);
    let left = prefix.slice(end).reduce((sum, token) => sum + this.vocabulary.lengthOf(token), 0);
    // A control token may have absorbed the spaces that are left.
    while (left > 0 && this.vocabulary.lengthOf(tokens[end]) > 0) {
      left -= this.vocabulary.lengthOf(tokens[end++]);
    }
    return [left < 0 ? end - 1 : end, end];
  }

  /** A template that writes the start token itself does not get a second. */
  private withStart(prompt: EncodedPrompt): EncodedPrompt {
    const { start } = this.settings;
    const { tokens, textStart, textEnd } = prompt;
    if (start === undefined || (textStart > 0 && tokens[0] === start)) return prompt;
    return {
      ...prompt,
      tokens: [start, ...tokens],
      textStart: textStart + 1,
      textEnd: textEnd + 1,
    };
  }

  private checkText(text: unknown, subject: string): void {
    const { model, context } = this.settings;
    if (typeof text !== "string") throw invalid(subject.toLowerCase(), "a string", text);
    if (text.length > Math.min(CHARACTERS_PER_TOKEN * context, MAX_CHARACTERS)) {
      throw new InputError(
        `${subject} has ${text.length} characters, far more than fit in the ${context} tokens ` +
          `that ${model} can read. Shorten it.`,
      );
    }
    if (!text.isWellFormed()) {
      throw new InputError(
        `${subject} holds half of a character (a lone surrogate), as when an emoji is cut in two. ` +
          "Remove it or restore the whole character.",
      );
    }
  }

  private checkTokens(prompt: EncodedPrompt, newTokens: number): EncodedPrompt {
    const { model, context, rows } = this.settings;
    const { id, tokens, textStart, textEnd } = prompt;
    if (tokens.length + newTokens > context) {
      const added = tokens.length - (textEnd - textStart);
      const ours = added > 0 ? ` (${added} of them put around its text)` : "";
      const more = newTokens > 0 ? ` and ${newTokens} more to generate` : "";
      throw new InputError(
        `Prompt ${id} has ${tokens.length} tokens${ours}${more}, but ${model} can read at most ` +
          `${context}. Shorten it: prompts are never truncated.`,
      );
    }
    if (!tokens.every((token) => token >= 0 && token < rows)) {
      throw new InputError(
        `Prompt ${id} has a token that ${model} has no embedding for. ` +
          "Its tokenizer.json does not belong with its weights.",
      );
    }
    return prompt;
  }
}
