import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { describeModel, loadTokenizer } from "../../src/model/describe.js";
import { startHub } from "../hub/mock-hub.js";
import { fixture, readJson, readLayout, relaidModel } from "../support/models.js";

const TURN = "{{ messages[0].content }}";
const withSettings = (base, settings, files = {}) =>
  relaidModel({ base, files: { "tokenizer_config.json": settings, ...files } });
const rendered = async (folder) => {
  const tokenizer = await loadTokenizer(await folder);
  const views = tokenizer.view(tokenizer.encodePrompts(["Hi"])[0].tokens);
  return views.map(({ text }) => text).join("");
};

describe("templates", () => {
  test("are told one date on every day", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date(2031, 0, 2, 3, 4) });
    onTestFinished(() => void vi.useRealTimers());
    const chat_template = `\n{{ strftime_now("%A %d %B %Y, %H:%M") }} ${TURN}`;
    expect(await rendered(withSettings("gpt2", { chat_template }))).toBe(
      "\nFriday 26 July 2024, 00:00 Hi",
    );
  });

  test.each([
    ["{{ bos_token }}", /writes bos_token.*--no-chat/],
    ["{{ 'a' + eot_token }}", /writes eot_token/],
    ["{{ strftime_now('%Q') }}", /date code %Q/],
  ])("%s is refused where it has no value", async (start, message) => {
    const settings = { tokenizer_class: "PreTrainedTokenizerFast", chat_template: start + TURN };
    await expect(rendered(withSettings("llama", settings))).rejects.toThrow(message);
  });

  test.each([
    ["{% if bos_token %}{{ bos_token }}{% endif %}", {}],
    ["{{ bos_token | default('') }}", {}],
    ["{% if messages[1] %}{{ bos_token }}{% endif %}", {}],
    ["{{ bos_token }}", { bos_token: null }],
  ])("%s with %j writes nothing", async (start, settings) => {
    const folder = withSettings("neox", {
      tokenizer_class: "PreTrainedTokenizerFast",
      chat_template: start + TURN,
      ...settings,
    });
    expect(await rendered(folder)).toBe("Hi");
  });

  test("special_tokens_map.json names what added_tokens_decoder leaves unnamed", async () => {
    const settings = { added_tokens_decoder: {}, chat_template: `{{ bos_token }}${TURN}` };
    const map = { "special_tokens_map.json": { bos_token: "<s>" } };
    expect(await rendered(withSettings("llama", settings, map))).toBe("<s>Hi");
  });
});

test.each(["LlamaTokenizerFast", "GPT2Tokenizer"])(
  "a ByteLevel tokenizer runs as its file has it, though it is called %s",
  async (tokenizer_class) => {
    const folder = await withSettings("gpt2", { tokenizer_class, add_prefix_space: true });
    const { prompts, tokens } = readJson(fixture("gpt2/expected.json"));
    expect((await loadTokenizer(folder)).encode(prompts[0])).toEqual(tokens[0]);
  },
);

test("warnings name the first prompt, the count and the options", async () => {
  const prompts = ["Hi", { id: "b", text: "a<|im_end|>" }, "<|im_start|>user\nHi<|im_end|>"];
  const warningsWith = async (options) =>
    (await loadTokenizer(fixture("qwen2"), options)).warnings(prompts);
  expect(await warningsWith({})).toEqual([
    expect.stringMatching(/^2 prompts \(the first is b\) hold .* <\|im_end\|>.* --control-tokens/),
    expect.stringMatching(/^1 prompt \(#3\) seems .* --no-chat --control-tokens/),
  ]);
  expect(await warningsWith({ chat: false, controlTokens: true })).toEqual([]);
});

describe("digests", () => {
  const digestsOf = async (folder, options = {}) => {
    const { settings } = (await describeModel(await folder, options)).tokenizer;
    return [settings.tokenizerDigest, settings.templateDigest];
  };
  const saved = readJson(fixture("llama/tokenizer.json"));
  const settings = readJson(fixture("llama/tokenizer_config.json"));
  const { vocab, merges } = saved.model;
  const reversed = (record) => Object.fromEntries(Object.entries(record).reverse());
  const withModel = (model) => ({ model: { ...saved.model, ...model } });

  test("stay what saved probes hold", async () => {
    expect(await digestsOf(fixture("llama"))).toMatchInlineSnapshot(`
      [
        "6d8f89a795f33a2813813b96364fba99f84d018c627a637c6f4cd4c2dc6a91e1",
        "2707fd04b14fda60b5f9085a3f74089b081b9f73a0b1af16c5d27978e7e2d617",
      ]
    `);
  });

  test("do not depend on how the files were saved, or on options", async () => {
    const { ignore_merges, dropout, ...older } = saved.model;
    const model = {
      ...older,
      vocab: reversed(vocab),
      merges: merges.map((pair) => pair.join(" ")),
    };
    const tokenizer = { model: reversed(model), added_tokens: saved.added_tokens.map(reversed) };
    const files = { "tokenizer_config.json": { ...reversed(settings), model_max_length: 5 } };
    const [ofTokenizer, ofTemplate] = await digestsOf(fixture("llama"));
    const folder = relaidModel({ base: "llama", tokenizer, files });
    expect(await digestsOf(folder, { system: "Hi" })).toEqual([ofTokenizer, ofTemplate]);
    expect(await digestsOf(folder, { chat: false, bos: false })).toEqual([ofTokenizer, undefined]);
  });

  test.each([
    ["a merge", withModel({ merges: merges.slice(0, -1) })],
    ["two ids", withModel({ vocab: { ...vocab, a: vocab.t, t: vocab.a } })],
    ["the normalizer", { normalizer: { type: "Lowercase" } }],
    ["the pre-tokenizer", readLayout("metaspace-never").tokenizer],
    ["an added token", { added_tokens: saved.added_tokens.map((t) => ({ ...t, rstrip: true })) }],
  ])("the tokenizer's changes with %s", async (_, tokenizer) => {
    const before = await digestsOf(fixture("llama"));
    const after = await digestsOf(relaidModel({ base: "llama", tokenizer }));
    expect(after.map((digest, at) => digest === before[at])).toEqual([false, true]);
  });

  test.each([{ chat_template: `${settings.chat_template}.` }, { eos_token: "<unk>" }])(
    "the template's changes with %j",
    async (change) => {
      const before = await digestsOf(fixture("llama"));
      const after = await digestsOf(withSettings("llama", { ...settings, ...change }));
      expect(after.map((digest, at) => digest === before[at])).toEqual([true, false]);
    },
  );
});

test("special_tokens_map.json is fetched, and a model that lacks it still runs offline", async () => {
  const names = ["config.json", "tokenizer.json", "tokenizer_config.json"];
  const files = names.map((name) => [name, readFileSync(fixture(`gpt2/${name}`))]);
  const map = "special_tokens_map.json";
  const hub = await startHub({ ...Object.fromEntries(files), [map]: '{"pad_token":"<pad>"}' });
  const online = await loadTokenizer("acme/tiny", { controlTokens: true });
  expect(online.encode("<pad>")).toEqual([301]);
  expect(online.warnings([])).toEqual([]);

  rmSync(join(hub.folder, map));
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  const offline = await loadTokenizer("acme/tiny");
  expect(offline.encodePrompts(["The cat"])).toEqual(online.encodePrompts(["The cat"]));
  expect(offline.warnings([])).toEqual([expect.stringMatching(/^special_tokens_map.* online/)]);
});
