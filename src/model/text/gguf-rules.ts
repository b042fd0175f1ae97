// A GGUF file holds a tokenizer's pieces, and only the name of its rules. These are the rules of
// the tokenizer.json that llama.cpp's converter knows by each name.

type Json = Record<string, unknown>;

/** All of a tokenizer.json but its pieces. */
export interface Rules {
  normalizer: Json | null;
  pre_tokenizer: Json | null;
  decoder: Json;
  /** The settings of its BPE model. */
  merging?: Json;
  /** Whether a start token goes first, when the file does not say. */
  addsStart?: boolean;
}

const CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const SYMBOLS = String.raw` ?[^\s\p{L}\p{N}]+`;
const SPACES = String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`;
const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;

const NFC = { type: "NFC" };
const BYTES = { type: "ByteLevel", add_prefix_space: false };
const GPT2: Rules = { normalizer: null, pre_tokenizer: BYTES, decoder: BYTES };

function splitBy(...alternatives: string[]): Rules {
  const split = { type: "Split", pattern: { Regex: alternatives.join("|") }, behavior: "Isolated" };
  return { ...GPT2, pre_tokenizer: sequence(split, { ...BYTES, use_regex: false }) };
}

function sequence(...pretokenizers: Json[]): Json {
  return { type: "Sequence", pretokenizers };
}

/** GPT-4's rule, with a choice of how many digits stay together. */
function likeGpt4(digits: string): Rules {
  const letters = String.raw`${LEAD}\p{L}+`;
  return splitBy(CONTRACTION, letters, digits, String.raw`${SYMBOLS}[\r\n]*`, SPACES);
}

const WHOLE_WORDS_FIRST = { merging: { ignore_merges: true }, addsStart: true };
const GPT4 = likeGpt4(String.raw`\p{N}{1,3}`);
const LLAMA3 = { ...GPT4, ...WHOLE_WORDS_FIRST };
const NEOX = { ...GPT2, normalizer: NFC };
const QWEN2 = { ...likeGpt4(String.raw`\p{N}`), normalizer: NFC };
const TEKKEN = splitBy(
  `${LEAD}${UPPER}*${LOWER}+`,
  `${LEAD}${UPPER}+${LOWER}*`,
  String.raw`\p{N}`,
  String.raw`${SYMBOLS}[\r\n/]*`,
  SPACES,
);

/** By `tokenizer.ggml.pre`, which names the first model that had the rule. */
export const BYTE_LEVEL_RULES: ReadonlyMap<unknown, Rules> = new Map([
  ["gpt-2", GPT2],
  // Pythia has either name, by the age of the converter.
  ["olmo", NEOX],
  ["mpt", NEOX],
  [
    "smollm",
    { ...GPT2, pre_tokenizer: sequence({ type: "Digits", individual_digits: true }, BYTES) },
  ],
  ["llama-bpe", LLAMA3],
  ["llama3", LLAMA3],
  ["llama-v3", LLAMA3],
  // Some models that were tuned from Llama 3.
  ["smaug-bpe", GPT4],
  // OLMo 2.
  ["dbrx", GPT4],
  ["qwen2", QWEN2],
  ["deepseek-r1-qwen", QWEN2],
  ["tekken", { ...TEKKEN, ...WHOLE_WORDS_FIRST }],
]);

/** SentencePiece does not split words. `addsSpace` puts a space before each stretch of text. */
export function sentencePieceRules(addsSpace: boolean): Rules {
  const replace = (from: string, to: string) => ({
    type: "Replace",
    pattern: { String: from },
    content: to,
  });
  const first = addsSpace ? [{ type: "Prepend", prepend: "▁" }] : [];
  return {
    normalizer: { type: "Sequence", normalizers: [...first, replace(" ", "▁")] },
    pre_tokenizer: null,
    decoder: { type: "Sequence", decoders: [replace("▁", " "), { type: "ByteFallback" }] },
    merging: { byte_fallback: true, fuse_unk: true },
    addsStart: true,
  };
}
