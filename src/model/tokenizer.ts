import { InputError, invalid } from "../errors.js";
import type { Frame, Framed } from "./chat.js";
import { sharedLength } from "./prefix-tree.js";
import type { EncodedPrompt, EncodeOptions, Prompt, Tokenizer, TokenView } from "./types.js";
import type { Vocabulary } from "./vocabulary.js";

/** A longer text than this many characters for each token of the context is never tokenized. */
const CHARACTERS_PER_TOKEN = 64;
const MOST_CHARACTERS = 2_000_000;

export interface TokenizerSettings {
  model: string;
  /** The model's limits. */
  context: number;
  rows: number;
  /** The token to put first, if any. */
  start?: number;
  /** The tokens that end a continuation. */
  stops: number[];
  chat?: Frame;
  system?: string;
  controlTokens: boolean;
}

export class PromptTokenizer implements Tokenizer {
  /** What the chat template puts before every prompt. */
  private openingTokens?: number[];

  constructor(
    private readonly vocabulary: Vocabulary,
    readonly settings: TokenizerSettings,
  ) {}

  encode(text: string): number[] {
    this.checkText(text, "The text");
    return this.vocabulary.encode(this.plain(text));
  }

  decode(tokens: readonly number[]): string {
    return this.vocabulary.decode(tokens);
  }

  view(tokens: readonly number[]): TokenView[] {
    return this.vocabulary.view(tokens);
  }

  encodePrompts(prompts: readonly Prompt[], options: EncodeOptions = {}): EncodedPrompt[] {
    if (!Array.isArray(prompts)) throw invalid("prompts", "an array", typeof prompts);
    return Array.from(prompts, (prompt: Prompt, index) =>
      this.encodePrompt(prompt, index, options),
    );
  }

  encodePrompt(prompt: Prompt, index: number, options: EncodeOptions): EncodedPrompt {
    const { suffix = "", newTokens = 0 } = options;
    const id = typeof prompt === "object" && prompt?.id ? String(prompt.id) : `#${index + 1}`;
    const text = typeof prompt === "string" ? prompt : prompt?.text;
    this.checkText(text, `Prompt ${id}`);
    this.checkText(suffix, "The suffix");

    const whole = this.frame(text + suffix);
    const own = suffix ? this.frame(text).text : whole.text;
    this.openingTokens ??= this.vocabulary.encode(whole.before);
    const tokens = this.vocabulary.encode(whole.before + whole.text + whole.after);
    const upToEnd = suffix || whole.after ? this.vocabulary.encode(whole.before + own) : tokens;
    // A token that straddles either edge of the text counts as part of it.
    const textStart = sharedLength(tokens, this.openingTokens);
    const textEnd = Math.min(sharedLength(tokens, upToEnd) + 1, upToEnd.length, tokens.length);
    if (own === "" || textEnd <= textStart) {
      throw new InputError(`Prompt ${id} is empty: it has 0 tokens, and needs at least 1.`);
    }
    return this.checkTokens(this.withStart({ id, tokens, textStart, textEnd }), newTokens);
  }

  private frame(text: string): Framed {
    return this.settings.chat?.(text) ?? { before: "", text: this.plain(text), after: "" };
  }

  private plain(text: string): string {
    return this.settings.controlTokens ? this.vocabulary.withControls(text) : text;
  }

  /** A template that writes the start token itself does not get a second. */
  private withStart(prompt: EncodedPrompt): EncodedPrompt {
    const { start } = this.settings;
    const { id, tokens, textStart, textEnd } = prompt;
    if (start === undefined || (textStart > 0 && tokens[0] === start)) return prompt;
    return { id, tokens: [start, ...tokens], textStart: textStart + 1, textEnd: textEnd + 1 };
  }

  private checkText(text: unknown, subject: string): void {
    const { model, context } = this.settings;
    if (typeof text !== "string") throw invalid(subject.toLowerCase(), "a string", text);
    if (text.length > Math.min(CHARACTERS_PER_TOKEN * context, MOST_CHARACTERS)) {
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
