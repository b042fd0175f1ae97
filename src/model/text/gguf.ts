// The tokenizer in a GGUF file's metadata, under the keys that llama.cpp's llama-vocab.cpp reads.
import { quote } from "../../errors.js";
import type { GgufMetadata } from "../../formats/gguf/open.js";
import type { AddedToken } from "./added-tokens.js";
import type { Definition, NamedTokens } from "./definition.js";
import { BYTE_LEVEL_RULES, type Rules, sentencePieceRules } from "./gguf-rules.js";
import type { TextSource } from "./open.js";
import { Vocabulary } from "./vocabulary.js";

// Codes in `tokenizer.ggml.token_type`.
const NORMAL = 1;
const UNKNOWN = 2;
const CONTROL = 3;
const USER_DEFINED = 4;
const UNUSED = 5;
const BYTE = 6;

/** Gemma 3 has 6,400 added tokens, which are found with one regular expression. */
const MAX_ADDED_TOKENS = 20_000;
const MAX_ADDED_CHARACTERS = 300_000;
const MAX_TOKEN_CHARACTERS = 4096;

/** The key for each of a template's variables, and the id that SentencePiece has by default. */
const ROLES: [variable: string, key: string, usualId?: number][] = [
  ["bos_token", "bos", 1],
  ["eos_token", "eos", 2],
  ["unk_token", "unknown", 0],
  ["pad_token", "padding"],
];
/** A file names one end token, and seldom the others that its generation_config.json had. */
const END_TOKENS = /^(<\|(endoftext|end_of_text|eot_id|eom_id|im_end|end)\|>|<end_of_turn>|<eos>)$/;
/** Some files do not mark these as control tokens. A prompt could then end its own turn. */
const CONTROL_NAME = /^(<[|｜].+[|｜]>|<(start|end)_of_turn>)$/;
const BYTE_NAME = /^<0x[0-9A-F]{2}>$/;
/** What the converter calls the rows of the embedding that have no token. */
const FILLER = /^\[PAD\d+\]$/;
/** Phi-3's other added tokens absorb the white space after them, which its files do not record. */
const PHI3_PLAIN_TOKENS = ["<unk>", "<s>", "<|endoftext|>"];

/** Throws a plain Error with the cause, for a tokenizer that is damaged or not implemented. */
export function ggufText(metadata: GgufMetadata): TextSource {
  const setting = (key: string) => metadata[`tokenizer.ggml.${key}`];
  const architecture = String(metadata["general.architecture"]);
  const isSentencePiece = setting("model") === "llama";
  const addsSpace = Boolean(setting("add_space_prefix") ?? !architecture.startsWith("gemma"));
  const rules = isSentencePiece ? sentencePieceRules(addsSpace) : byteLevelRules(metadata);

  const pieces = list<string>(metadata, "tokens", "string");
  const idOf = (key: string, usualId?: number): number | undefined => {
    const id = setting(`${key}_token_id`) ?? (isSentencePiece ? usualId : undefined);
    // As in llama.cpp, an id outside the vocabulary stands for none.
    return typeof id === "number" && pieces[id] ? id : undefined;
  };
  const ids = Object.fromEntries(ROLES.map(([role, key, usualId]) => [role, idOf(key, usualId)]));
  const named: NamedTokens = {};
  for (const [role, id] of Object.entries(ids)) if (id !== undefined) named[role] = pieces[id];
  const stops = [ids.eos_token, idOf("eot"), idOf("eom")].filter((id) => id !== undefined);
  const types = tokenTypes(metadata, pieces, [ids.bos_token, ...stops]);

  const added = addedTokens(pieces, types);
  if (isSentencePiece) {
    for (const token of added) adjustForSentencePiece(token, architecture, addsSpace);
  }
  for (const { id, content, special } of added) {
    if (special && END_TOKENS.test(content)) stops.push(id);
  }

  const { merging, addsStart = false, ...steps } = rules;
  // The library looks for the byte tokens and the unknown token as it starts.
  const vocab: Record<string, number> = Object.create(null);
  const unknown = isSentencePiece ? ids.unk_token : undefined;
  const plain = pieces.map((piece, id) => {
    if (types[id] === BYTE || id === unknown) vocab[piece] = id;
    return types[id] === NORMAL || types[id] === BYTE ? piece : undefined;
  });
  const unk_token = unknown === undefined ? undefined : pieces[unknown];
  const model = { type: "BPE", vocab, merges: [], unk_token, ...merging };
  const definition: Definition = {
    pipeline: { ...steps, model, post_processor: null },
    added,
    named,
    table: isSentencePiece
      ? { pieces: plain, ranks: ranksOf(scoresOf(metadata, pieces, types), types) }
      : { pieces: plain, merges: list(metadata, "merges", "string") },
  };
  const template = metadata["tokenizer.chat_template"];
  return {
    vocabulary: new Vocabulary(definition),
    named,
    template: typeof template === "string" && template ? template : undefined,
    start: ids.bos_token,
    addsStart: Boolean(setting("add_bos_token") ?? addsStart),
    stops: [...new Set(stops)],
  };
}

function byteLevelRules(metadata: GgufMetadata): Rules {
  const { "tokenizer.ggml.model": model, "tokenizer.ggml.pre": name = "default" } = metadata;
  if (model === undefined) throw new Error("it has no tokenizer.ggml.model");
  if (model !== "gpt2") {
    throw new Error(
      `tokenizer.ggml.model is ${quote(String(model))}, and residprobe knows only gpt2 and llama`,
    );
  }
  const rules = BYTE_LEVEL_RULES.get(name);
  if (rules) return rules;
  throw new Error(
    name === "default"
      ? "tokenizer.ggml.pre does not name its rule for splitting words. Use a file that was " +
          "converted with a newer llama.cpp"
      : `tokenizer.ggml.pre is ${quote(String(name))}, and residprobe knows only the rules ` +
          [...BYTE_LEVEL_RULES.keys()].join(", "),
  );
}

/** All items of a GGUF list have one type, so the first stands for the rest. */
function list<Item>(metadata: GgufMetadata, key: string, type: string, length = 0): Item[] {
  const items = metadata[`tokenizer.ggml.${key}`];
  if (!Array.isArray(items) || typeof items[0] !== type) {
    throw new Error(`tokenizer.ggml.${key} is missing, or is not a list of ${type}s`);
  }
  if (items.length < length) {
    throw new Error(`tokenizer.ggml.${key} has ${items.length} items for ${length} tokens`);
  }
  return items as Item[];
}

/** The stored types, corrected where converters are known to go wrong. */
function tokenTypes(
  metadata: GgufMetadata,
  pieces: string[],
  controls: (number | undefined)[],
): number[] {
  const stored = list<number>(metadata, "token_type", "number", pieces.length);
  return pieces.map((piece, id) => {
    if (piece.length > MAX_TOKEN_CHARACTERS) {
      throw new Error(`token ${id} has ${piece.length} characters`);
    }
    if (piece === "" || (stored[id] !== NORMAL && FILLER.test(piece))) return UNUSED;
    if (controls.includes(id) || CONTROL_NAME.test(piece)) return CONTROL;
    return BYTE_NAME.test(piece) ? BYTE : stored[id] || NORMAL;
  });
}

function addedTokens(pieces: string[], types: number[]): AddedToken[] {
  const added: AddedToken[] = [];
  const flags = { normalized: false, lstrip: false, rstrip: false, single_word: false };
  let characters = 0;
  types.forEach((type, id) => {
    const special = type === CONTROL || type === UNKNOWN;
    if (!special && type !== USER_DEFINED) return;
    added.push({ id, content: pieces[id], special, ...flags });
    characters += pieces[id].length;
    if (added.length > MAX_ADDED_TOKENS || characters > MAX_ADDED_CHARACTERS) {
      throw new Error("it has far more added tokens than any model");
    }
  });
  return added;
}

function adjustForSentencePiece(token: AddedToken, architecture: string, addsSpace: boolean): void {
  token.rstrip = architecture === "phi3" && !PHI3_PLAIN_TOKENS.includes(token.content);
  if (token.special) return;
  // Converters store Gemma's runs of spaces either as spaces or as ▁. Both match either.
  token.content = token.content.replaceAll("▁", " ");
  token.normalized = !addsSpace && token.content.includes(" ");
}

/**
 * A file that was converted from a tokenizer.json has one score for every piece. SentencePiece
 * numbers pieces in the order of their scores, but joins runs of spaces last.
 */
function scoresOf(metadata: GgufMetadata, pieces: string[], types: number[]): number[] {
  const scores = list<number>(metadata, "scores", "number", pieces.length);
  const first = scores[types.indexOf(NORMAL)];
  if (types.some((type, id) => type === NORMAL && scores[id] !== first)) return scores;
  return pieces.map((piece, id) => (/^▁+$/.test(piece) ? -pieces.length : -id));
}

/**
 * SentencePiece first joins the neighbours that make the piece with the highest score. So a
 * piece's rank is the number of higher scores, or -1 if nothing is joined to make it.
 */
function ranksOf(scores: number[], types: number[]): number[] {
  const normal = Float32Array.from(scores.filter((_, id) => types[id] === NORMAL)).sort();
  return types.map((type, id) => (type === NORMAL ? countAbove(normal, scores[id]) : -1));
}

function countAbove(ascending: Float32Array, value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] > value) high = middle;
    else low = middle + 1;
  }
  return ascending.length - low;
}
