import { expect, test } from "vitest";
import { randomTensors } from "../../src/checkpoint/random.js";
import { InputError } from "../../src/errors.js";
import { alteredModel, load } from "../support/models.js";

test.each([
  ["gpt2", { model_type: "bert" }, /"model_type".*"bert".*gpt2, gpt_neox, llama, qwen2/],
  ["gpt2", { scale_attn_by_inverse_layer_idx: true }, /scale_attn_by_inverse_layer_idx/],
  ["gpt2", { scale_attn_weights: false }, /scale_attn_weights/],
  ["gpt2", { activation_function: "relu" }, /activation_function.*relu/],
  ["gpt2", { n_layer: 1e9 }, /n_layer.*1 to 512/],
  ["gpt2", { n_layer: 4 }, /h\.3\..*missing/],
  ["gpt2", { n_head: 7 }, /n_head.*divisor/],
  ["gpt2", { vocab_size: 9999 }, /wte.*shape.*9999/],
  ["neox", { rotary_pct: 0.4 }, /rotary_pct/],
  ["neox", { use_parallel_residual: "no" }, /use_parallel_residual/],
  ["llama", { rope_scaling: { rope_type: "llama3", factor: 8 } }, /rope_scaling.low_freq_factor/],
  ["llama", { rope_scaling: { type: "dynamic", factor: 2 } }, /rope_scaling.type.*dynamic/],
  ["llama", { rope_scaling: "linear" }, /rope_scaling.*an object/],
  ["llama", { partial_rotary_factor: 0.4 }, /partial_rotary_factor/],
  ["llama", { layer_types: ["sliding_attention"] }, /layer_types/],
  ["llama", { quantization_config: { bits: 4 } }, /quantization_config/],
  ["qwen2", { layer_types: ["full_attention", "sliding_attention"] }, /layer_types/],
  ["qwen3", { rope_scaling: { rope_type: "yarn", factor: 4 } }, /rope_type.*yarn/],
  ["qwen3", { max_window_layers: -1 }, /max_window_layers/],
  ["qwen3", { layer_types: Array(3).fill("linear_attention") }, /layer_types/],
  ["mistral", { sliding_window: 0 }, /sliding_window/],
  ["mistral", { layer_types: ["full_attention"] }, /layer_types/],
  ["gemma2", { use_bidirectional_attention: true }, /use_bidirectional_attention/],
  ["gemma2", { attention_bias: true }, /attention_bias/],
  ["gemma2", { attn_logit_softcapping: 1e-60 }, /attn_logit_softcapping/],
  ["gemma2", { hidden_activation: "relu" }, /hidden_activation/],
  ["gemma3", { text_config: { attn_logit_softcapping: 50 } }, /text_config.attn_logit_softcap/],
  ["gemma3", { text_config: { final_logit_softcapping: 30 } }, /text_config.final_logit_softcap/],
  ["gemma3", { text_config: { rope_parameters: { rope_theta: 5 } } }, /rope_parameters/],
  ["gemma3", { text_config: { is_causal: false } }, /text_config.is_causal/],
  ["phi3", { rope_scaling: { type: "longrope", short_factor: [1] } }, /short_factor.*list of 3/],
  ["phi3", { rope_scaling: { type: "longrope", long_mscale: 1.2 } }, /long_mscale/],
  ["phi3", { layer_types: Array(3).fill("full_attention") }, /layer_types/],
  ["olmo2", { attention_bias: true }, /attention_bias/],
  ["olmo2", { model_type: "qwen3" }, /input_layernorm|q_norm/],
  ["neo", { attention_types: [[["local"], 1e12]] }, /attention_types.*3 layers/],
  ["neo", { attention_layers: ["global", "local", "sparse"] }, /attention_layers/],
  ["llama", { is_causal: false }, /is_causal/],
  ["gpt2", { is_causal: false }, /is_causal/],
  ["llama", { per_layer_config: { 1: { rms_norm_eps: 1 } } }, /per_layer_config/],
  ["llama", { transformers_weights: "other.safetensors" }, /transformers_weights/],
  ["neox", { head_dim: 4 }, /head_dim/],
])("%s with %j is refused by name", async (name, config, message) => {
  const refusal = await load(await alteredModel(name, { config })).catch((error) => error);
  expect(refusal).toBeInstanceOf(InputError);
  expect(refusal.message).toMatch(message);
});

test("a missing bias is not taken for zeros", async () => {
  const edit = (tensors) => delete tensors["transformer.h.1.mlp.c_fc.bias"];
  await expect(load(await alteredModel("gpt2", { edit }))).rejects.toThrow(
    /c_fc\.bias" is missing/,
  );
});

test.each(["q16", "q8", "f32"])(
  "a NaN in the weights names its layer and a prompt, in %s",
  async (precision) => {
    const edit = (tensors) =>
      tensors["transformer.h.1.attn.c_attn.weight"].values.fill(Number.NaN, 5, 6);
    const model = await load(await alteredModel("gpt2", { edit }), { precision });
    const prompts = [{ id: "row_3", text: "the bus" }];
    await expect(model.extract(prompts)).rejects.toThrow(/row_3 at layer 1 is not finite/);
    await expect(model.generate(prompts)).rejects.toThrow(/row_3 at layer \d is not finite/);
  },
);

test("random weights are normal, seeded, and the same however they are read", () => {
  const read = (seed, name, shape, first, count) => {
    const values = new Float32Array(count);
    randomTensors(seed)
      .get(name, shape)
      .readSync(new Uint8Array(values.buffer), 4 * first);
    return values;
  };
  const values = read(1, "a.weight", [500, 400], 0, 200_000);
  const moment = (power) =>
    values.reduce((sum, value) => sum + (value / 0.02) ** power, 0) / values.length;
  expect(Math.abs(moment(1))).toBeLessThan(0.01);
  expect(moment(2)).toBeCloseTo(1, 1);
  expect(moment(4)).toBeCloseTo(3, 0);
  expect(read(1, "a.weight", [500, 400], 40_003, 9)).toEqual(values.slice(40_003, 40_012));
  expect(read(2, "a.weight", [500, 400], 0, 9)).not.toEqual(values.slice(0, 9));
  expect(read(1, "b.weight", [500, 400], 0, 9)).not.toEqual(values.slice(0, 9));
  expect([...read(1, "norm.weight", [2], 0, 2), ...read(1, "norm.bias", [2], 0, 2)]).toEqual([
    1, 1, 0, 0,
  ]);
});
