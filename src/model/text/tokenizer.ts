import { contentsOf } from "../../conversation.js";
import { InputError, invalid } from "../../errors.js";
import { parse, parseOptions } from "../../options.js";
import { ENCODE_OPTIONS, type EncodeOptions, TOKEN_IDS } from "../options.js";
import { PROMPTS, type Prompt, type Tokenizer } from "../types.js";
import type { Range } from "./added-tokens.js";
import type { Chat } from "./chat.js";
import { compose } from "./compose.js";
import { type Edge, findEdges } from "./edges.js";
import {
  type EncodedPrompt,
  type IdentifiedPrompt,
  ownTokens,
  type TokenView,
} from "./positions.js";
import { identify } from "./prompts.js";
import type { Vocabulary } from "./vocabulary.js";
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
  chat?: Chat;
  system?: string;
  controlTokens: boolean;
  /** A sha256 of all that decides a text's tokens. It is computed when it is first read. */
  readonly tokenizerDigest: string;
  /** A sha256 of the chat template, if it is in use. */
  templateDigest: string | undefined;
  /** Warnings about the model's files, which hold for every prompt. */
  fileWarnings: string[];
}

/** What a prompt was encoded from. */
interface Source extends IdentifiedPrompt {
  suffix: string;
}

export class PromptTokenizer implements Tokenizer {
  /** The prompts that this tokenizer has encoded, and what from. */
  private readonly sources = new WeakMap<object, Source>();

  constructor(
    private readonly vocabulary: Vocabulary,
    readonly settings: TokenizerSettings,
  ) {}

  encode(text: string): number[] {
    this.checkText(text, "The text");
    return this.vocabulary.encode(text, this.settings.controlTokens ? [] : [[0, text.length]]);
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
    const named = Array.from(prompts, identify);
    return readingWarnings(named, this.settings, this.vocabulary.controlPattern);
  }

  encodePrompt(prompt: Prompt, index: number, options: EncodeOptions): EncodedPrompt {
    const { newTokens = 0 } = options;
    const ownSuffix = this.suffixOf(prompt);
    if (ownSuffix !== undefined) {
      const known = prompt as EncodedPrompt;
      if ((options.suffix ?? ownSuffix) !== ownSuffix) {
        const expected = `${JSON.stringify(ownSuffix)}, which prompt ${known.id} was encoded with,`;
        throw invalid("suffix", expected, options.suffix);
      }
      const lacksMark = options.marks && known.mark === undefined && known.text.includes("[[");
      if (!lacksMark) return this.checkTokens(known, newTokens);
    }
    const source = { ...identify(prompt, index), suffix: ownSuffix ?? options.suffix ?? "" };
    const { id, text, messages, scoredAnswer = "", suffix } = source;
    this.checkText(messages ? contentsOf(messages) : text, `Prompt ${id}`);
    this.checkText(scoredAnswer, `The answer to prompt ${id}`);
    this.checkText(suffix, "The suffix");
    const encoded = this.tokenize(source, options.marks);
    this.sources.set(encoded, source);
    return this.checkTokens(encoded, newTokens);
  }

  /** The suffix that this tokenizer encoded a prompt with, or undefined for any other prompt. */
  suffixOf(prompt: Prompt): string | undefined {
    const source = typeof prompt === "object" ? this.sources.get(prompt) : undefined;
    const keys = ["text", "messages", "scoredAnswer"] as const;
    const isUnchanged = source && keys.every((key) => source[key] === (prompt as Source)[key]);
    return isUnchanged ? source.suffix : undefined;
  }

  private tokenize({ suffix, ...prompt }: Source, marks?: boolean): EncodedPrompt {
    const { chat, controlTokens, start: first } = this.settings;
    const composed = compose(prompt, chat, { suffix, marks });
    const { text, contents, controls = [], markEnd, answerStart } = composed;
    const literal: Range[] = controlTokens ? [] : [...contents, ...controls];
    const written = this.vocabulary.encode(text, literal);
    const filled = composed.turns.filter(({ start, end }) => start < end);
    const places = [...filled.flatMap(({ start, end }) => [start, end]), markEnd, answerStart];
    const known = places.filter((place) => place !== undefined);
    const edges = findEdges(this.vocabulary, { text, literal }, written, known);

    // A token that straddles either edge of a content counts as part of it.
    const edgeAt = (place: number) => edges.get(place) as Edge;
    const spans = filled.map(({ role, start, end }) => ({
      role,
      start: edgeAt(start)[0],
      end: edgeAt(end)[1],
    }));
    if (!spans.some(({ start, end }) => start < end)) {
      throw new InputError(`Prompt ${prompt.id} is empty: it has 0 tokens, and needs at least 1.`);
    }
    // A template that writes the start token itself does not get a second.
    const added = first === undefined || (spans[0].start > 0 && written[0] === first) ? 0 : 1;
    const turns = spans.map(({ role, start, end }) => ({
      role,
      start: start + added,
      end: end + added,
    }));
    return {
      ...prompt,
      tokens: added ? [first as number, ...written] : written,
      textStart: Math.min(...turns.map(({ start }) => start)),
      textEnd: turns[turns.length - 1].end,
      ...(prompt.messages && { turns }),
      ...(markEnd !== undefined && { mark: edgeAt(markEnd)[1] - 1 + added }),
      ...(answerStart !== undefined && { answerStart: edgeAt(answerStart)[0] + added }),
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
    const { id, tokens } = prompt;
    if (tokens.length + newTokens > context) {
      const added = tokens.length - ownTokens(prompt).length;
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
          "Its tokenizer does not belong with its weights.",
      );
    }
    return prompt;
  }
}
