import { type Architecture, type Layout, type MatrixLayout, stacked } from "./architecture.js";
import type { Config } from "./config.js";

export function gpt2Architecture(config: Config): Architecture {
  config.only("scale_attn_weights", true);
  config.only("scale_attn_by_inverse_layer_idx", false);
  config.only("add_cross_attention", false);
  const width = config.size("n_embd", "width");
  const heads = config.divisor("n_head", width);
  return {
    family: "gpt2",
    layers: config.size("n_layer", "layers"),
    width,
    hidden: config.size("n_inner", "hidden", 4 * width),
    heads,
    keyHeads: heads,
    headWidth: width / heads,
    vocabulary: config.size("vocab_size", "vocabulary"),
    context: config.size("n_positions", "context"),
    activation: config.activation("activation_function", "gelu_new"),
    epsilon: config.positive("layer_norm_epsilon", 1e-5),
    rotaryWidth: 0,
    rotaryBase: 0,
    parallel: false,
    tied: config.flag("tie_word_embeddings", true),
  };
}

export function gpt2Layout({ width, hidden }: Architecture): Layout {
  // All four block matrices are stored [input, output].
  const transposed = (name: string, inputs: number, outputs: number): MatrixLayout => ({
    ...stacked(inputs, [name, outputs]),
    transposed: true,
  });
  return {
    prefix: "transformer.",
    embedding: "wte",
    positions: "wpe",
    block: (layer) => ({
      attentionNorm: `h.${layer}.ln_1`,
      qkv: transposed(`h.${layer}.attn.c_attn`, width, 3 * width),
      attentionOut: transposed(`h.${layer}.attn.c_proj`, width, width),
      mlpNorm: `h.${layer}.ln_2`,
      mlpIn: transposed(`h.${layer}.mlp.c_fc`, width, hidden),
      mlpOut: transposed(`h.${layer}.mlp.c_proj`, hidden, width),
    }),
    finalNorm: "ln_f",
    unembedding: ["lm_head"],
    needsBias: (name) => /^(h\.|ln_f)/.test(name),
  };
}
