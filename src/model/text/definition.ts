// What AutoTokenizer.from_pretrained in transformers 5 makes of a checkpoint's files.
import { isRecord } from "../../formats/json.js";
import type { AddedToken } from "./added-tokens.js";
import { stepsOf } from "./pre-tokenizer.js";

type Json = Record<string, unknown>;

/** The parsed files. One that is absent is empty. */
export interface TokenizerFiles {
  config: Json;
  tokenizer: Json;
  tokenizerConfig: Json;
  specialTokensMap: Json;
  addedTokens: Json;
}

/** Tokens by their role, such as `bos_token`. Null where the files say that there is none. */
export type NamedTokens = Record<string, string | null>;

export interface Definition {
  /** A tokenizer.json to run as it stands, but for its added tokens. */
  pipeline: Json;
  added: AddedToken[];
  named: NamedTokens;
  /** The pipeline's vocabulary and merges, in a form that is quicker to load. */
  table?: PieceTable;
}

/** `pieces` is by id, and is undefined for the tokens that are added or unused. */
export type PieceTable = { pieces: (string | undefined)[] } & (
  | {
      /** Pairs in the order in which they are joined, each with a space between its halves. */
      merges: string[];
    }
  | {
      /** Neighbours that make the piece of lowest rank are joined first. -1 means never. */
      ranks: number[];
    }
);

type StoredToken = Partial<AddedToken> & { content: string };

const END = "<|endoftext|>";
const LLAMA_TOKENS = { bos_token: "<s>", eos_token: "</s>", unk_token: "<unk>" };
const CLASS_TOKENS = new Map<unknown, Record<string, string>>([
  ["GPT2Tokenizer", { bos_token: END, eos_token: END, unk_token: END }],
  [
    "GPTNeoXTokenizer",
    { bos_token: END, eos_token: END, unk_token: END, pad_token: "<|padding|>" },
  ],
  ["Qwen2Tokenizer", { eos_token: END, unk_token: END, pad_token: END }],
  ["LlamaTokenizer", LLAMA_TOKENS],
  ["CodeLlamaTokenizer", LLAMA_TOKENS],
]);
const USUAL_CLASSES = new Map<unknown, string>([
  ["gpt2", "GPT2Tokenizer"],
  ["gpt_neo", "GPT2Tokenizer"],
  ["gpt_neox", "GPTNeoXTokenizer"],
]);
/** transformers adds these tokens first, in this order. */
const ROLES = ["bos", "eos", "unk", "sep", "pad", "cls", "mask"].map((role) => `${role}_token`);

export function defineTokenizer(files: TokenizerFiles): Definition {
  const { tokenizer, tokenizerConfig, specialTokensMap } = files;
  const name = className(files);
  const isRebuilt = /^(Code)?LlamaTokenizer$/.test(name) && !isByteLevel(tokenizer);
  const decoder = tokenizerConfig.added_tokens_decoder;
  const settings = isRecord(decoder)
    ? tokenizerConfig
    : { ...tokenizerConfig, ...specialTokensMap };
  const inFile = tokensIn(tokenizer.added_tokens);
  const added = new AddedTokens(tokenizer.model, isRebuilt ? [] : inFile);

  const listed = isRecord(decoder)
    ? Object.values(decoder)
    : listedById(files.addedTokens, inFile, settings);
  for (const token of tokensIn(listed)) added.put(token);

  const defaults = Object.entries(CLASS_TOKENS.get(name) ?? {}).filter(([, token]) =>
    added.knows(token),
  );
  const roles = rolesIn({ ...Object.fromEntries(defaults), ...settings });
  for (const token of tokensIn(Object.values(roles))) added.putSpecial(token);
  for (const token of extraTokensIn(settings)) {
    if (!added.has(token.content)) added.put({ ...token, special: token.special ?? true });
  }

  const named: NamedTokens = {};
  for (const [role, token] of Object.entries({ ...rolesIn(specialTokensMap), ...roles })) {
    named[role] = tokensIn([token])[0]?.content ?? null;
  }
  const pipeline = isRebuilt ? llamaPipeline(name, tokenizer, tokenizerConfig) : tokenizer;
  return { pipeline, added: added.all(), named };
}

function className({ config, tokenizerConfig }: TokenizerFiles): string {
  if (config.model_type === "qwen2") return "Qwen2Tokenizer";
  const name = tokenizerConfig.tokenizer_class ?? config.tokenizer_class;
  return String(name ?? USUAL_CLASSES.get(config.model_type)).replace(/Fast$/, "");
}

function isByteLevel({ pre_tokenizer, decoder }: Json): boolean {
  const steps = [...stepsOf(pre_tokenizer, "pretokenizers"), ...stepsOf(decoder, "decoders")];
  return steps.some(({ type }) => type === "ByteLevel");
}

/** These classes keep only the file's vocabulary, merges and post-processor. */
function llamaPipeline(name: string, { model, post_processor }: Json, settings: Json): Json {
  const { vocab, merges } = model as Json;
  const where = settings.legacy && name === "LlamaTokenizer" ? "always" : "first";
  const prepend_scheme = (settings.add_prefix_space ?? true) ? where : "never";
  const unmark = { type: "Replace", pattern: { String: "▁" }, content: " " };
  return {
    model: { type: "BPE", vocab, merges, fuse_unk: true, byte_fallback: true },
    normalizer: null,
    pre_tokenizer: { type: "Metaspace", prepend_scheme, split: false },
    decoder: { type: "Sequence", decoders: [unmark, { type: "ByteFallback" }] },
    post_processor,
  };
}

/** A token is stored as its text, or as an object with its `content`. */
function tokensIn(list: unknown): StoredToken[] {
  return (Array.isArray(list) ? list : [])
    .map((token) => (isRecord(token) ? token : { content: token }))
    .filter((token): token is StoredToken => typeof token.content === "string" && !!token.content);
}

function rolesIn(settings: Json): Json {
  const { extra_special_tokens: more } = settings;
  const keys = [...ROLES, ...Object.keys(settings).filter((key) => key.endsWith("_token"))];
  const roles = keys
    .map((key) => [key, settings[key]])
    .filter(([, token]) => token === null || tokensIn([token]).length > 0);
  return { ...Object.fromEntries(roles), ...(isRecord(more) ? more : {}) };
}

function extraTokensIn(settings: Json): StoredToken[] {
  const extra = tokensIn(settings.extra_special_tokens);
  return extra.length > 0 ? extra : tokensIn(settings.additional_special_tokens);
}

/** The tokens of added_tokens.json and of tokenizer.json, which wins where both have an id. */
function listedById(ids: Json, inFile: StoredToken[], settings: Json): StoredToken[] {
  const specials = new Set(extraTokensIn(settings).map(({ content }) => content));
  for (const { content } of tokensIn(Object.values(rolesIn(settings)))) specials.add(content);
  const byId = new Map<number, StoredToken>();
  for (const [content, id] of Object.entries(ids)) {
    byId.set(Number(id), { content, special: specials.has(content) });
  }
  for (const token of inFile) byId.set(Number(token.id), token);
  return [...byId].sort(([a], [b]) => a - b).map(([, token]) => token);
}

/** Gives ids as the Rust library does: the vocabulary's own, or else the next free one. */
class AddedTokens {
  private readonly tokens = new Map<string, AddedToken>();
  private readonly vocab: Json;
  private nextId?: number;

  constructor(model: unknown, inFile: StoredToken[]) {
    const { vocab } = model as Json;
    // A Unigram model lists its pieces with their scores.
    this.vocab = Array.isArray(vocab)
      ? Object.fromEntries(vocab.map(([piece], id) => [piece, id]))
      : (vocab as Json);
    for (const token of inFile) this.put(token, token.id);
  }

  has(content: string): boolean {
    return this.tokens.has(content);
  }

  knows(content: string): boolean {
    return this.idOf(content) !== undefined;
  }

  put(token: StoredToken, id = this.idOf(token.content) ?? this.takeId()): void {
    const { content, special = false, normalized = !special } = token;
    const { lstrip = false, rstrip = false, single_word = false } = token;
    this.tokens.set(content, { id, content, special, normalized, lstrip, rstrip, single_word });
  }

  putSpecial(token: StoredToken): void {
    this.put({ ...(this.tokens.get(token.content) ?? token), special: true });
  }

  all(): AddedToken[] {
    return [...this.tokens.values()].sort((a, b) => a.id - b.id);
  }

  private idOf(content: string): number | undefined {
    const own = Object.hasOwn(this.vocab, content) ? Number(this.vocab[content]) : undefined;
    return this.tokens.get(content)?.id ?? own;
  }

  private takeId(): number {
    this.nextId ??= Math.max(Object.keys(this.vocab).length, (this.all().at(-1)?.id ?? -1) + 1);
    return this.nextId++;
  }
}
