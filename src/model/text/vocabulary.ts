import { createHash } from "node:crypto";
import { Tokenizer as Library } from "@huggingface/tokenizers";
import { isRecord } from "../../formats/json.js";
import { digestOf } from "../identity.js";
import { type AddedToken, anyOf, type Range, TokenFinder } from "./added-tokens.js";
import type { Definition, PieceTable } from "./definition.js";
import type { TokenView } from "./positions.js";
import { type LibraryStep, type PreTokenizer, preTokenizer, stepsOf } from "./pre-tokenizer.js";

/** What the library's models hold. The ranks are BPE's, and the scores are Unigram's. */
interface LibraryModel {
  (words: string[]): string[];
  vocab: (string | undefined)[];
  unk_token_id: number;
  bpe_ranks?: Pick<Map<string, number>, "get" | "keys">;
  scores?: number[];
  tokens_to_ids: Map<string, number>;
}

/** No character is spelled by more tokens than this, even where tokens straddle characters. */
const MAX_VIEW_TOKENS = 16;
/** Settings that change no token, and those that are on when a file leaves them out. */
const IGNORED_SETTINGS = ["trim_offsets", "dropout"];
const DEFAULT_ON = ["use_regex"];

/** Text to tokens and back. The library normalizes, merges and decodes; added tokens are ours. */
export class Vocabulary {
  /** Matches the name of any control token. */
  readonly controlPattern: RegExp;
  private readonly library: Library;
  private readonly model: LibraryModel;
  private readonly splitWords: PreTokenizer;
  private readonly controlNames: Map<number, string>;
  private readonly rawTokens: TokenFinder;
  private readonly normalizedTokens: TokenFinder;
  /** All that decides the tokens, besides the pieces and their merges. */
  private readonly rules: unknown[];
  /** Decoders drop a space at the very start, so tokens are decoded after these. */
  private readonly anchor: number[];
  private readonly anchorLength: number;

  constructor({ pipeline, added, table }: Definition) {
    const steps = stepsOf(pipeline.pre_tokenizer, "pretokenizers");
    const pre_tokenizer = { type: "Sequence", pretokenizers: steps };
    const added_tokens = added.filter(({ special }) => !special);
    this.library = new Library({ ...pipeline, pre_tokenizer, added_tokens }, {});
    this.model = this.library.model as unknown as LibraryModel;
    dropSources(pipeline.model, this.model);
    if (table) loadTable(table, this.model);
    keepByteOrderMarks(this.library.decoder as LibraryDecoder | null);
    const built = this.library.pre_tokenizer as unknown as { tokenizers: LibraryStep[] };
    this.splitWords = preTokenizer(steps, built.tokenizers);

    const controls = added.filter(({ special }) => special);
    this.controlNames = new Map(controls.map(({ id, content }) => [id, content]));
    this.controlPattern = anyOf(this.controlNames.values());
    this.rawTokens = this.finder(added.filter(({ normalized }) => !normalized));
    this.normalizedTokens = this.finder(added.filter(({ normalized }) => normalized));
    for (const token of added_tokens) this.model.vocab[token.id] = this.spellingOf(token);
    const { type, vocab, merges, ...merging } = pipeline.model as Record<string, unknown>;
    this.rules = [stepsOf(pipeline.normalizer, "normalizers"), steps, merging, added];
    this.anchor = this.encode("a");
    this.anchorLength = this.spell(this.anchor).length;
  }

  /** No character in a `literal` range can be part of a control token. */
  encode(text: string, literal: Range[] = []): number[] {
    const tokens: number[] = [];
    for (const section of this.rawTokens.split(text, (range) => overlaps(range, literal))) {
      if (typeof section === "number") tokens.push(section);
      else this.encodeSection(text, section, literal, tokens);
    }
    return tokens;
  }

  /** The token that the tokenizer itself would put before any text. */
  automaticStart(): string | undefined {
    const [first] = this.library.encode("a").tokens;
    return this.idOfControl(first) === undefined ? undefined : first;
  }

  idOf(name: string): number | undefined {
    return this.idOfControl(name) ?? this.library.token_to_id(name);
  }

  /**
   * The length of a token's entry in the vocabulary, or 0 for a control token.
   * Summed over a text, it does not depend on how the text was split.
   */
  lengthOf(token: number): number {
    return this.controlNames.has(token) ? 0 : (this.model.vocab[token]?.length ?? 0);
  }

  decode(tokens: readonly number[]): string {
    // Some models have more output rows than their tokenizer has tokens.
    const text = tokens.filter((token) => this.lengthOf(token) > 0);
    return this.spell([...this.anchor, ...text]).slice(this.anchorLength);
  }

  view(tokens: readonly number[]): TokenView[] {
    const views: TokenView[] = [];
    let start = 0;
    for (let end = 1; end <= tokens.length; end++) {
      const text = this.controlNames.get(tokens[start]) ?? this.decode(tokens.slice(start, end));
      const mayGoOn = end < tokens.length && !this.controlNames.has(tokens[end]);
      if (text.endsWith("\uFFFD") && mayGoOn && end - start < MAX_VIEW_TOKENS) continue;
      views.push({ text, start, end });
      start = end;
    }
    return views;
  }

  /** A sha256 of all that decides a text's tokens, the same however the files were saved. */
  digest(): string {
    const { vocab, bpe_ranks, scores } = this.model;
    const merges = createHash("sha256").update([...(bpe_ranks?.keys() ?? [])].join(""));
    return digestOf(canonical(this.rules), vocab, merges.digest("hex"), scores);
  }

  private encodeSection(
    whole: string,
    [from, to]: Range,
    literal: Range[],
    tokens: number[],
  ): void {
    const text = this.normalize(whole.slice(from, to));
    const move = (at: number): number =>
      at >= to ? text.length : this.normalize(whole.slice(from, Math.max(at, from))).length;
    let moved: Range[] | undefined;
    const isLiteral = (range: Range): boolean => {
      moved ??= literal.map(([start, end]) => [move(start), move(end)]);
      return overlaps(range, moved);
    };
    for (const section of this.normalizedTokens.split(text, isLiteral)) {
      if (typeof section === "number") {
        tokens.push(section);
        continue;
      }
      const words = this.splitWords(text.slice(...section), from + section[0] === 0);
      for (const piece of this.model(words)) {
        tokens.push(this.library.token_to_id(piece) ?? this.model.unk_token_id);
      }
    }
  }

  private normalize(text: string): string {
    return text && (this.library.normalizer?.normalize(text) ?? text);
  }

  private finder(tokens: AddedToken[]): TokenFinder {
    return new TokenFinder(new Map(tokens.map((token) => [this.spellingOf(token), token])));
  }

  private spellingOf({ content, normalized }: AddedToken): string {
    return normalized ? this.normalize(content) : content;
  }

  private idOfControl(name: string): number | undefined {
    return [...this.controlNames].find(([, content]) => content === name)?.[0];
  }

  private spell(tokens: number[]): string {
    if (tokens.length === 0) return "";
    return this.library.decode(tokens, { clean_up_tokenization_spaces: false });
  }
}

/** Settings in order of name, without those that are ignored or at their default. */
function canonical(settings: unknown): unknown {
  if (Array.isArray(settings)) return settings.map(canonical);
  if (!isRecord(settings)) return settings;
  return Object.keys(settings)
    .filter(
      (key) => !IGNORED_SETTINGS.includes(key) && !!settings[key] !== DEFAULT_ON.includes(key),
    )
    .sort()
    .map((key) => [key, canonical(settings[key])]);
}

function overlaps([start, end]: Range, ranges: Range[]): boolean {
  return ranges.some(([from, to]) => start < to && from < end);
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
 * Fills the library's maps directly, which saves building an object with a key for each piece and
 * the JSON of each pair. The library asks for a pair's rank by that JSON.
 */
function loadTable(table: PieceTable, model: LibraryModel): void {
  const { tokens_to_ids: ids } = model;
  model.vocab = table.pieces;
  for (const [id, piece] of table.pieces.entries()) if (piece !== undefined) ids.set(piece, id);
  const pairs = new Map<string, number>();
  if ("ranks" in table) model.scores = table.ranks;
  else for (const [rank, pair] of table.merges.entries()) pairs.set(pair, rank);
  const get = (key: string): number | undefined => {
    const [left, right] = JSON.parse(key);
    if (!model.scores) return pairs.get(`${left} ${right}`);
    const rank = model.scores[ids.get(left + right) ?? -1];
    return rank >= 0 ? rank : undefined;
  };
  model.bpe_ranks = { get, keys: () => pairs.keys() };
}

interface LibraryDecoder {
  text_decoder?: unknown;
  decoders?: LibraryDecoder[];
}

/** The library's decoder of byte tokens drops a U+FEFF. */
function keepByteOrderMarks(step: LibraryDecoder | null): void {
  if (step?.text_decoder) step.text_decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  step?.decoders?.forEach(keepByteOrderMarks);
}
