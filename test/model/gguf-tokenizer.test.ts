import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ggufText } from "../../src/model/text/gguf.js";
import { BYTE_LEVEL_RULES } from "../../src/model/text/gguf-rules.js";
import { openTokenizer } from "../../src/model/text/open.js";
import { ollamaWarnings } from "../../src/model/text/warnings.js";

const { text, vocabularies, cases } = JSON.parse(
  readFileSync(new URL("../fixtures/models/gguf-tokenizers.json", import.meta.url), "utf8"),
);
const BYTE_LEVEL = { ...vocabularies.byteLevel, pre: "gpt-2" };
const PIECES = vocabularies.sentencePiece;
const NEXT = PIECES.tokens.length;

function open(settings, others = {}) {
  const entries = Object.entries(settings).map(([key, value]) => [`tokenizer.ggml.${key}`, value]);
  return ggufText({ ...Object.fromEntries(entries), ...others });
}

/** `more` has the type of each new token. */
function withTokens(settings, more) {
  return {
    ...settings,
    tokens: [...settings.tokens, ...Object.keys(more)],
    token_type: [...settings.token_type, ...Object.values(more)],
    scores: settings.scores && [...settings.scores, ...Object.keys(more).map(() => 0)],
  };
}

async function promptTokens(source, prompt, options = {}) {
  const tokenizer = await openTokenizer(source, { model: "m", context: 99, rows: 999 }, options);
  return tokenizer.encodePrompts([prompt])[0].tokens;
}

test.each(cases)("%s with %j gives llama.cpp's ids", (name, more, ids) => {
  const { vocabulary } = open({ ...vocabularies[name], ...more });
  expect(vocabulary.encode(text)).toEqual(ids);
  expect(vocabulary.decode(ids)).toBe(more.add_space_prefix ? ` ${text}` : text);
});

test("every rule has a case", () => {
  expect(cases.flatMap(([, { pre }]) => pre ?? [])).toEqual([...BYTE_LEVEL_RULES.keys()]);
});

test("accents are composed for Qwen and Pythia, as in their own tokenizers", () => {
  const composes = (pre) => {
    const { vocabulary } = open({ ...BYTE_LEVEL, pre });
    return vocabulary.decode(vocabulary.encode("e\u0301")) === "é";
  };
  expect(["qwen2", "olmo", "llama-bpe"].map(composes)).toEqual([true, true, false]);
});

test("a file without real scores is read by the order of its pieces", () => {
  const flat = open({ ...PIECES, scores: PIECES.scores.map(() => -1000) });
  expect(flat.vocabulary.encode(text)).toEqual(open(PIECES).vocabulary.encode(text));
});

test("the digest follows the scores, the merges and the rule", () => {
  const digests = [
    PIECES,
    { ...PIECES, scores: PIECES.scores.map((score) => -score) },
    BYTE_LEVEL,
    { ...BYTE_LEVEL, merges: BYTE_LEVEL.merges.toReversed() },
    { ...BYTE_LEVEL, pre: "qwen2" },
  ].map((settings) => open(settings).vocabulary.digest());
  expect(new Set(digests).size).toBe(5);
});

test("a prompt cannot end its turn, however the file marks the token", async () => {
  // "the" would be joined from its letters, were it not a control token.
  const base = withTokens(PIECES, { "<|im_end|>": 1, "<end_of_turn>": 4 });
  const joined = base.tokens.indexOf("▁the");
  base.token_type[joined] = 3;
  const template = "{{ bos_token }}{{ messages[0].content }}<|im_end|>";
  const source = open(base, { "tokenizer.chat_template": template });
  const prompt = "a the <end_of_turn></s><|im_end|>";
  const controls = (tokens) => tokens.filter((id) => id < 3 || id >= NEXT || id === joined);
  expect(controls(await promptTokens(source, prompt))).toEqual([1, NEXT]);
  const asked = await promptTokens(source, prompt, { controlTokens: true });
  expect(controls(asked)).toEqual([1, NEXT + 1, 2, NEXT, NEXT]);
  expect(source.stops).toEqual([2, NEXT, NEXT + 1]);
});

test("the start token goes first when the file or its rule says so", async () => {
  const starts = async (settings) => {
    const source = open(settings);
    return (await promptTokens(source, "a"))[0] === source.start;
  };
  const llama3 = { ...BYTE_LEVEL, pre: "llama-bpe" };
  const files = [PIECES, llama3, { ...BYTE_LEVEL, add_bos_token: true }];
  files.push(BYTE_LEVEL, { ...llama3, add_bos_token: false });
  expect(await Promise.all(files.map(starts))).toEqual([true, true, true, false, false]);
});

test.each(["  ", "▁▁"])("Gemma adds no space, and has %j as one token", (run) => {
  const { vocabulary } = open(withTokens(PIECES, { [run]: 4 }), {
    "general.architecture": "gemma3",
  });
  const a = PIECES.tokens.indexOf("a");
  expect(vocabulary.encode("a  a")).toEqual([a, NEXT, a]);
  expect(vocabulary.decode([a, NEXT, a])).toBe("a  a");
});

test("Phi-3's tokens absorb the line break after them", () => {
  const settings = withTokens(PIECES, { "<|user|>": 3, "[PAD9]": 4 });
  const { vocabulary } = open(settings, { "general.architecture": "phi3" });
  expect(vocabulary.encode("<|user|>\na")).toEqual([NEXT, PIECES.tokens.indexOf("▁a")]);
  expect(vocabulary.encode("[PAD9]")).not.toContain(NEXT + 1);
});

test.each([
  ['pre is "falcon"', { ...BYTE_LEVEL, pre: "falcon" }],
  ["does not name its rule", vocabularies.byteLevel],
  ['model is "bert"', { ...PIECES, model: "bert" }],
  ["no tokenizer.ggml.model", {}],
  ["merges is missing", { ...BYTE_LEVEL, merges: undefined }],
  ["not a list of strings", { ...PIECES, tokens: [1, 2] }],
  ["scores has 1 items", { ...PIECES, scores: [0] }],
  ["5000 characters", withTokens(PIECES, { ["a".repeat(5000)]: 1 })],
])("refused with: %s", (cause, settings) => {
  expect(() => open(settings)).toThrow(cause);
});

test("any text comes back whole, and makes no control token", () => {
  const sources = [open(BYTE_LEVEL), open({ ...PIECES, add_space_prefix: false })];
  const unit = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("</s>", "<|end|>", "<unk>"));
  const texts = fc.array(unit).map((parts) => parts.join("").replaceAll("▁", ""));
  fc.assert(
    fc.property(texts, fc.constantFrom(...sources), (given, { vocabulary }) => {
      expect(vocabulary.decode(vocabulary.encode(given, [[0, given.length]]))).toBe(given);
    }),
  );
});

test("says what Ollama keeps outside the file", () => {
  const warnings = (ollama, template, options = {}) =>
    ollamaWarnings({ name: "ollama:m", ollama }, template, options).join();
  const chat = { template: "<user>{{ .Prompt }}", system: "Be brief." };
  expect(warnings(chat, undefined)).toContain("chat template of ollama:m outside");
  expect(() => warnings(chat, undefined, { chat: true })).toThrow("outside its GGUF file");
  expect(warnings(chat, "jinja")).toContain("system message");
  expect(warnings(chat, undefined, { chat: false })).toBe("");
  expect(warnings(chat, "jinja", { system: "Be kind." })).toBe("");
  expect(warnings(chat, "{{ 'Be brief.' }}")).toBe("");
  expect(warnings({ template: "{{ .Prompt }}" }, undefined)).toBe("");
});
