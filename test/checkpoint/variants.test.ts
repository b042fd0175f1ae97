import { expect, test } from "vitest";
import { Checkpoint } from "../../src/checkpoint/checkpoint.js";
import { readArchitecture } from "../../src/checkpoint/families/index.js";
import { randomTensors } from "../../src/checkpoint/random.js";
import { alteredModel, fixture, load, readJson, worstError } from "../support/models.js";

const variants = Object.entries(readJson(fixture("variants.json")));

function variantFolder({ base, config = {}, add = {}, rename = {}, drop = [], strip = undefined }) {
  const edit = (tensors) => {
    const stripped = Object.keys(tensors)
      .filter((name) => strip && name.startsWith(strip))
      .map((name) => [name, name.slice(strip.length)]);
    for (const [from, to] of [...Object.entries<string>(rename), ...stripped]) {
      tensors[to] = tensors[from];
      delete tensors[from];
    }
    for (const [name, shape] of Object.entries(add)) {
      const length = shape.reduce((a, b) => a * b);
      tensors[name] = { shape, values: Float32Array.from({ length }, (_, i) => Math.sin(i * i)) };
    }
  };
  const dropped = Object.fromEntries(drop.map((key) => [key, undefined]));
  return alteredModel(base, { config: { ...config, ...dropped }, edit });
}

test.each(variants)("%s runs as in transformers", async (_, variant) => {
  const options = { precision: "f32", bos: false, chat: false };
  const model = await load(await variantFolder(variant), options);
  const [prompt] = readJson(fixture(`${variant.base}/expected.json`)).prompts;
  const [logits] = await model.logits((await model.extract([prompt], { layers: [2] })).values);
  expect(worstError(logits.subarray(0, 32), variant.logits)).toBeLessThan(1e-4);
  expect(await model.generate([prompt], { tokens: 1 })).toEqual([
    model.tokenizer.decode([variant.next]),
  ]);
});

const checkpointOf = (name, tensors) =>
  new Checkpoint(readArchitecture(readJson(fixture(`${name}/config.json`)), name), tensors);

test("a tied model with random weights stays tied", () => {
  expect(checkpointOf("gpt2", randomTensors(1)).unembedding().parts[0].name).toBe("wte");
});

test("only a bias that is stored, unused and not zero is listed as unused", () => {
  const stored = {
    "layers.0.self_attn.q_proj.bias": 1,
    "layers.0.self_attn.o_proj.bias": 0,
    "layers.1.mlp.up_proj.bias": 1,
  };
  const get = (name) => ({
    dtype: "F32",
    readSync: (bytes) => new Float32Array(bytes.buffer).fill(stored[name]),
  });
  const checkpoint = checkpointOf("qwen2", { has: (name) => name in stored, get });
  expect(checkpoint.unusedBiases()).toEqual(["layers.1.mlp.up_proj.bias"]);
});
