import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { study, trace } from "../../src/api/datasets.js";
import { score } from "../../src/api/probes.js";
import { decodeValues } from "../../src/checkpoint/dtypes.js";
import { InputError } from "../../src/errors.js";
import { openGguf } from "../../src/formats/gguf/open.js";
import { describeModel } from "../../src/model/describe.js";
import { formatStudy } from "../../src/report/terminal/study.js";
import { cuedPairs, QUESTION } from "../analyses/trace/pairs.js";
import { ggufBytes } from "../formats/gguf-bytes.js";
import {
  fixture,
  load,
  loadTiny,
  readJson,
  readTensors,
  scratchFolder,
  worstError,
} from "../support/models.js";

const NAMES = readdirSync(fixture("gguf"))
  .filter((file) => file.endsWith(".gguf"))
  .map((file) => file.replace(".gguf", ""));
const PLAIN = { precision: "f32", bos: false };
const loadGguf = (name, options = {}) => loadTiny(`gguf/${name}.gguf`, options);

/** A copy of a tiny file, with some keys replaced and its tensors, by name, edited. */
async function altered(name, keys = {}, edit = (_tensors) => {}) {
  const original = fixture(`gguf/${name}.gguf`);
  const [bytes, gguf] = [readFileSync(original), await openGguf([original])];
  await gguf.close();
  const tensors = {};
  for (const [name, { shape, type, offset, bytes: length }] of gguf.tensors) {
    const data = bytes.subarray(offset, offset + length);
    tensors[name] = { shape, type: type.code, dtype: type.name, data };
  }
  edit(tensors);
  const listed = Object.keys(tensors).map((name) => ({ ...tensors[name], name }));
  const path = join(scratchFolder(), "model.gguf");
  writeFileSync(path, ggufBytes({ ...gguf.metadata, ...keys }, listed));
  return path;
}

const floatsOf = ({ data, dtype }) => Buffer.from(decodeValues(data, dtype).buffer);
const residualsOf = async (path) => (await (await load(path, PLAIN)).extract(["it is a"])).values;

describe.each(NAMES)("a GGUF file of %s against transformers", async (name) => {
  const { prompts, tokens, continuation } = readJson(fixture(`gguf/${name}.json`));
  const expected = await readTensors(fixture(`gguf/${name}.safetensors`));

  test.each([
    ["f32", 1e-4],
    ["q16", 1e-2],
  ])("residuals in %s", async (precision, limit) => {
    const model = await loadGguf(name, { precision });
    expect(model.tokenizer.encodePrompts(prompts).map((prompt) => prompt.tokens)).toEqual(tokens);
    const { values } = await model.extract(prompts);
    expect(worstError(values, expected.resid_post.values, model.info.width)).toBeLessThan(limit);
  });

  test("logits, log-probabilities and a greedy continuation", async () => {
    const model = await loadGguf(name);
    const { values } = await model.extract([prompts[3]], { layers: [-1] });
    expect(worstError((await model.logits(values))[0], expected.logits.values)).toBeLessThan(1e-4);
    const [scores] = (await model.run([prompts[3]], { tokenLogProbabilities: {} }))
      .tokenLogProbabilities;
    expect(worstError(scores, expected.token_log_probabilities.values)).toBeLessThan(1e-4);
    expect(await model.generate([prompts[0]])).toEqual([model.tokenizer.decode(continuation)]);
  });

  test("a trace's parts add up, and random weights run", async () => {
    const model = await loadGguf(name);
    const { layers } = await trace(cuedPairs(), { model, layers: [1], ...QUESTION });
    const { gap, embedding, heads, mlps } = layers[0].attribution;
    expect([...heads.flat(), ...mlps].reduce((a, b) => a + b, embedding)).toBeCloseTo(gap, 4);

    const random = model.withRandomWeights(1);
    onTestFinished(() => random.dispose());
    const { values } = await random.extract([prompts[0]], { site: "final_norm" });
    expect(Math.hypot(...values) / Math.sqrt(values.length)).toBeCloseTo(1, 1);
  });
});

test("a Llama's queries, keys and values may be one tensor", async () => {
  const fuse = (tensors) => {
    for (const layer of [0, 1, 2]) {
      for (const [kind, shape] of Object.entries({ weight: [48, 32], bias: [48] })) {
        const names = [..."qkv"].map((part) => `blk.${layer}.attn_${part}.${kind}`);
        const data = Buffer.concat(names.map((name) => floatsOf(tensors[name])));
        tensors[`blk.${layer}.attn_qkv.${kind}`] = { shape, data };
        for (const name of names) delete tensors[name];
      }
    }
  };
  const expected = await residualsOf(fixture("gguf/llama.gguf"));
  expect(await residualsOf(await altered("llama", {}, fuse))).toEqual(expected);
});

describe("Gemma", () => {
  const architectureOf = async (...args: Parameters<typeof altered>) =>
    (await describeModel(await altered(...args), {})).architecture;
  const unscaled = {
    "gemma3.rope.scaling.type": undefined,
    "gemma3.rope.scaling.factor": undefined,
  };

  test("Ollama's keys mean what llama.cpp's do", async () => {
    const ollama = {
      "gemma3.rope.freq_base": undefined,
      "gemma3.rope.freq_base_swa": undefined,
      "gemma3.rope.global.freq_base": 3000,
      "gemma3.rope.local.freq_base": 50,
      "gemma3.final_logit_softcapping": 30,
      "gemma3.attention.sliding_window_pattern": [true, true, true, true, true, false],
    };
    expect(await architectureOf("gemma3", ollama)).toEqual(await architectureOf("gemma3"));
  });

  test("a vision model is left aside, and implies linear scaling", async () => {
    const keys = { ...unscaled, "gemma3.mm.tokens_per_image": 256, "gemma3.vision.block_count": 1 };
    const { blocks } = await architectureOf("gemma3", keys, (tensors) => {
      tensors["v.post_layernorm.weight"] = tensors["output_norm.weight"];
    });
    expect(blocks[5].rotary.scaling).toEqual({ kind: "linear", factor: 8 });
    expect(blocks[4].rotary.scaling).toBeUndefined();
    expect((await architectureOf("gemma3", unscaled)).blocks[5].rotary.scaling).toBeUndefined();
  });
});

test.each([
  ["llama", { "general.architecture": "bert" }, /general.architecture.*bert.*Supported: gpt2/],
  ["llama", { "general.type": "adapter" }, /general.type.*adapter/],
  ["llama", { "llama.expert_count": 8 }, /"llama.expert_count" in its metadata is 8/],
  ["llama", { "llama.rope.scaling.type": "yarn" }, /rope.scaling.type.*yarn/],
  ["llama", { "llama.rope.scaling.attn_factor": 1.5 }, /attn_factor/],
  ["llama", { "llama.attention.clamp_kqv": 8 }, /clamp_kqv.*without this setting/],
  ["llama", { "llama.attention.causal": false }, /causal/],
  ["llama", { "llama.attention.head_count": [4, 4, 2] }, /head_count/],
  ["llama", { "llama.attention.value_length": 16 }, /value_length/],
  ["llama", { "llama.rope.dimension_count": 7 }, /dimension_count/],
  ["llama", { "llama.rope.freq_base": Number.NaN }, /freq_base/],
  ["llama", { "llama.block_count": 2 ** 30 }, /block_count.*1 to 512/],
  ["llama", { "llama.block_count": 4 }, /blk.3.*missing/],
  ["llama", { "llama.block_count": 2 }, /tensor "blk.2.*does not use/],
  ["llama", { "llama.feed_forward_length": 64 }, /ffn_gate.*\[32,32\].*\[64,32\]/],
  ["olmo2", { "olmo2.attention.sliding_window": 4096 }, /sliding_window/],
  ["gemma3", { "gemma3.attention.sliding_window_pattern": [true] }, /sliding_window_pattern/],
])("%s with %j is refused", async (name, keys, message) => {
  await expect(describeModel(await altered(name, keys), {})).rejects.toThrow(message);
});

test.each([
  ["llama3", "rope_freqs.weight", { data: Buffer.alloc(16) }, /rope_freqs.*above 0/],
  ["llama3", "output.bias", { shape: [301], data: Buffer.alloc(1204) }, /output.bias.*not use/],
  ["llama3", "output_norm.weight", { type: 26 }, /output_norm.*I32.*cannot turn into floats/],
  ["llama3", "token_embd.weight", undefined, /token_embd/],
  ["phi3", "rope_factors_long.weight", undefined, /rope_factors_long/],
])("%s with a wrong %s is refused", async (name, tensor, changes, message) => {
  const path = await altered(name, {}, (tensors) => {
    if (changes) tensors[tensor] = { ...tensors[tensor], ...changes };
    else delete tensors[tensor];
  });
  await expect(describeModel(path, {})).rejects.toThrow(message);
});

test.each(["token_embd", "blk.1.attn_k", "blk.1.ffn_down", "output"])(
  "scales of NaN in %s give an error, and no numbers",
  async (tensor) => {
    const path = await altered("llama3", {}, (all) => all[`${tensor}.weight`].data.fill(0xff));
    for (const precision of ["f32", "q16", "q8"]) {
      const model = await load(path, { precision });
      await expect(model.generate(["it is"])).rejects.toThrow(/finite/);
    }
  },
);

test("a file with any bytes changed runs, or is refused with a cause", async () => {
  const path = join(scratchFolder(), "model.gguf");
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const outcomes = new Set<string>();
  const run = async (name, edits) => {
    const bytes = readFileSync(fixture(`gguf/${name}.gguf`));
    // The settings come first, and the list of tensors after the tokenizer's long lists.
    const places = [0, bytes.indexOf("blk.0."), bytes.length - 1000];
    for (const [at, value] of edits) bytes[places[at % 3] + (at % 1000)] = value;
    writeFileSync(path, bytes);
    try {
      await (await load(path, { threads: 1 })).generate(["it is"], { tokens: 2 });
      outcomes.add("ran");
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      outcomes.add("refused");
    }
  };
  await fc.assert(fc.asyncProperty(fc.constantFrom(...NAMES), changes, run), { numRuns: 150 });
  expect(outcomes.size).toBe(2);
});

test("a study names the quantization, and its probe needs leave to run on another", async () => {
  const dataset = cuedPairs();
  const result = await study(dataset, { model: await loadGguf("qwen2"), layers: [1] });
  expect(result.models[0].info.quantization).toBe("Q4_0");
  expect(formatStudy(result).replace(/\s+/g, " ")).toContain("qwen2.gguf in Q4_0: ");

  const [[probe]] = result.probes;
  const own = await score(probe, dataset.rows, { cache: false });
  const widened = await altered("qwen2", { "general.file_type": 0 }, (tensors) => {
    for (const name in tensors) {
      tensors[name] = { ...tensors[name], type: 0, data: floatsOf(tensors[name]) };
    }
  });
  const options = { model: widened, cache: false };
  const refusal = /Q4_0 weights.*F32 weights.*--other-weights/;
  await expect(score(probe, dataset.rows, options)).rejects.toThrow(refusal);
  const other = await score(probe, dataset.rows, { ...options, otherWeights: true });
  expect(other.prompts).toEqual(own.prompts);
  expect([own.warnings, other.warnings]).toEqual([[], [expect.stringMatching(/other weights/)]]);

  const deeper = { model: fixture("gguf/gemma3.gguf"), otherWeights: true };
  await expect(score(probe, dataset.rows, deeper)).rejects.toThrow(/means nothing/);
});
