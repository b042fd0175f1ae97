import { randomUUID } from "node:crypto";
import { Tokenizer as Library } from "@huggingface/tokenizers";
import type { TokenView } from "./types.js";

interface AddedToken {
  id: number;
  content: string;
  special?: boolean;
}

interface PreTokenizer {
  config?: { type?: string };
  pattern?: unknown;
  tokenizers?: (PreTokenizer | null)[];
}

/** No character is spelled by more tokens than this, even where tokens straddle characters. */
const LONGEST_VIEW = 16;

/**
 * Makes a pre-tokenizer split where the Rust library's does. JavaScript's `\s` takes in U+FEFF and
 * leaves out U+0085, and its `\d` leaves out numerals such as ½ and ٣.
 */
function useUnicodeClasses(step: PreTokenizer | null): void {
  if (step?.pattern instanceof RegExp && step.pattern.unicode) {
    const classes: Record<string, string> = {
      "\\s": "\\p{White_Space}",
      "\\S": "\\P{White_Space}",
    };
    if (step.config?.type === "Digits") classes["\\d"] = "\\p{N}";
    const source = step.pattern.source.replace(/\\./g, (escaped) => classes[escaped] ?? escaped);
    step.pattern = new RegExp(source, step.pattern.flags);
  }
  step?.tokenizers?.forEach(useUnicodeClasses);
}

/**
 * The library holds on to the lists that it built its maps from. They are half of the heap, which
 * every large buffer makes the garbage collector walk.
 */
function dropSources(definition: unknown, model: unknown): void {
  Object.assign(definition as object, { vocab: {}, merges: [] });
  Object.assign(model as object, { merges: [] });
}

/**
 * Text to tokens and back. Control tokens go by secret names here, so no text can spell one unless
 * it has been through `withControls`.
 */
export class Vocabulary {
  private readonly library: Library;
  private readonly secret = `\uFDD0${randomUUID()}`;
  private readonly controlNames = new Map<number, string>();
  private readonly controlPattern: RegExp;
  /** Decoders drop a space at the very start, so tokens are decoded after these. */
  private readonly anchor: number[];

  constructor(definition: Record<string, unknown>) {
    const added = ((definition.added_tokens ?? []) as AddedToken[]).map((token) => {
      if (!token.special) return token;
      this.controlNames.set(token.id, token.content);
      return { ...token, content: this.secretName(token.content) };
    });
    this.library = new Library({ ...definition, added_tokens: added }, {});
    dropSources(definition.model, this.library.model);
    useUnicodeClasses(this.library.pre_tokenizer as PreTokenizer | null);
    const names = [...this.controlNames.values()].sort((a, b) => b.length - a.length);
    const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.controlPattern = new RegExp(escaped.join("|") || "(?!)", "g");
    this.anchor = this.encode("a");
  }

  encode(text: string): number[] {
    return this.library.encode(text, { add_special_tokens: false }).ids;
  }

  /** Lets the control tokens written in `text` count, except where `shield` has been. */
  withControls(text: string): string {
    const named = text.replace(this.controlPattern, (name) => this.secretName(name));
    return named.replaceAll(`${this.secret}!`, "");
  }

  /** Hides the control tokens written in a user's text from `withControls`. */
  shield(text: string): string {
    return text.replace(this.controlPattern, (name) => [...name].join(`${this.secret}!`));
  }

  /** The token that the tokenizer itself would put before any text. */
  automaticStart(): string | undefined {
    const [first] = this.library.encode("a").tokens;
    return [...this.controlNames.values()].find((name) => name === first);
  }

  idOf(name: string): number | undefined {
    return this.library.token_to_id(this.secretName(name)) ?? this.library.token_to_id(name);
  }

  decode(tokens: readonly number[]): string {
    // Some models have more output rows than their tokenizer has tokens.
    const isText = (id: number) =>
      !this.controlNames.has(id) && this.library.id_to_token(id) !== undefined;
    const ids = [...this.anchor, ...tokens.filter(isText)];
    return this.library.decode(ids, { clean_up_tokenization_spaces: false }).slice("a".length);
  }

  view(tokens: readonly number[]): TokenView[] {
    const views: TokenView[] = [];
    let start = 0;
    for (let end = 1; end <= tokens.length; end++) {
      const text = this.controlNames.get(tokens[start]) ?? this.decode(tokens.slice(start, end));
      const mayGoOn = end < tokens.length && !this.controlNames.has(tokens[end]);
      if (text.endsWith("\uFFFD") && mayGoOn && end - start < LONGEST_VIEW) continue;
      views.push({ text, start, end });
      start = end;
    }
    return views;
  }

  private secretName(name: string): string {
    return `${this.secret}<${name}>`;
  }
}
