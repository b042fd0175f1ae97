import { describe, expect, onTestFinished, test, vi } from "vitest";
import { describeModel } from "../../src/model/describe.js";
import { llamaCppName } from "../../src/model/identity.js";
import { openModel } from "../../src/model/load.js";
import { loadAddon } from "../../src/native/load.js";
import { fixture, loadTiny, readJson, worstError } from "../support/models.js";

/** A tiny model with some settings replaced: those of blocks by layer, and the whole model's. */
async function changedModel(base, { blocks = {}, settings = {} }) {
  const description = await describeModel(fixture(base), { bos: false, chat: false });
  const { architecture } = description;
  architecture.blocks = architecture.blocks.map((block, layer) => ({ ...block, ...blocks[layer] }));
  Object.assign(architecture, settings);
  const model = await openModel(description, { precision: "f32", cache: false });
  onTestFinished(() => model.dispose());
  return model;
}

describe.each(Object.entries(readJson(fixture("blocks.json"))))("%s by layer", (_, expected) => {
  const { prompts } = readJson(fixture(`${expected.base}/expected.json`));

  test.each(loadAddon().levels)("runs as in transformers on the %s kernels", async (level) => {
    vi.stubEnv("RESIDPROBE_KERNELS", level);
    const model = await changedModel(expected.base, expected);
    const result = await model.run(prompts, { tokenLogProbabilities: {}, generate: { tokens: 5 } });
    expect(
      worstError(result.tokenLogProbabilities[3], expected.tokenLogProbabilities),
    ).toBeLessThan(1e-5);
    expect(result.continuations[3]).toBe(model.tokenizer.decode(expected.continuation));

    const patterns = [];
    await model.inspect([prompts[3]], { onBlock: ({ pattern }) => patterns.push(pattern) });
    const firstHead = patterns[2].subarray(0, expected.pattern.length);
    expect(worstError(firstHead, expected.pattern)).toBeLessThan(1e-4);
  });

  test("makes another model", async () => {
    const [model, base] = [
      await changedModel(expected.base, expected),
      await loadTiny(expected.base),
    ];
    expect(model.info.identity).not.toBe(base.info.identity);
    expect((await model.extract(prompts)).values).not.toEqual((await base.extract(prompts)).values);
  });
});

test("a setting that nothing lists changes the identity, unless it is undefined", async () => {
  const identity = async (changes) => (await changedModel("llama", changes)).info.identity;
  const changes = [
    {},
    { blocks: { 1: { softCap: 50 } } },
    { blocks: { 1: { softCap: 30 } } },
    { blocks: { 2: { softCap: 30 } } },
    { blocks: { 0: { rotary: { width: 10, base: 10_000, scaling: { factor: 2 } } } } },
    { settings: { embeddingScale: 2 } },
    { settings: { finalNorm: "layer" } },
  ];
  const identities = await Promise.all(changes.map(identity));
  expect(new Set(identities).size).toBe(changes.length);
  const unset = { blocks: { 1: { softCap: undefined } }, settings: { embeddingScale: undefined } };
  expect(await identity(unset)).toBe(identities[0]);
});

// Saved probes hold identities. If one of these changes, users' probes no longer match their model.
test.each([
  ["gpt2", "677e8f941a4ab0e5db442781bb64c31b9d808b469ef949c32e40f9eb05b491e3"],
  ["neox", "5fb1ab406d3bbd9bac000c09756bff23433b3abdab2472688f5780f17c8c0eca"],
  ["neox-sequential", "9433c0df5cbc09dd92e218ed46efa98f3dffa365d9faf0f4e61b53306df3b761"],
  ["llama", "d64d6253c536f68095b06f920e75a55a8286a860e5f96aa62227154c0c00ae05"],
  ["qwen2", "a22c2f3737d8be1250d2c693bd1b100f7491df4ea552bbe6fb6e07e0138b03b9"],
])("the identity of %s never changes", async (name, identity) => {
  expect((await loadTiny(name)).info.identity).toBe(identity);
});

test.each([
  ["gpt2", "gpt2"],
  ["neox", "gptneox"],
  ["llama", "llama"],
  ["mistral", "llama"],
  ["qwen2", "qwen2"],
  ["qwen3", "qwen3"],
  ["gemma2", "gemma2"],
  ["gemma3", "gemma3"],
  ["phi3", "phi3"],
  ["olmo2", "olmo2"],
])("llama.cpp calls %s %s", async (name, expected) => {
  expect(llamaCppName((await loadTiny(name)).info)).toBe(expected);
});
