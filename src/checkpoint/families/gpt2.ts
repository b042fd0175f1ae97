import { BLOCK_MATRICES, type Family, stacked } from "../architecture.js";

export const GPT2: Family = {
  name: "gpt2",
  modelTypes: ["gpt2"],
  llamaCppName: "gpt2",
  addsBos: true,

  readConfig(config) {
    config.only("scale_attn_weights", true);
    config.only("scale_attn_by_inverse_layer_idx", false);
    config.only("add_cross_attention", false);
    const width = config.size(config.either("n_embd", "hidden_size"), "width");
    const heads = config.divisor(config.either("n_head", "num_attention_heads"), width);
    return {
      layers: config.size(config.either("n_layer", "num_hidden_layers"), "layers"),
      width,
      hidden: config.size("n_inner", "hidden", 4 * width),
      heads,
      kvHeads: heads,
      headWidth: width / heads,
      vocabulary: config.size("vocab_size", "vocabulary"),
      context: config.size(config.either("n_positions", "max_position_embeddings"), "context"),
      epsilon: config.positive("layer_norm_epsilon", 1e-5),
      finalNorm: "layer",
      block: () => ({
        norm: "layer",
        rotary: { width: 0, base: 0 },
        activation: config.activation("activation_function", "gelu_new"),
        gated: false,
        parallel: false,
      }),
      tied: config.flag("tie_word_embeddings", true),
      biased: [...BLOCK_MATRICES],
    };
  },

  layout({ width, hidden }) {
    // All four block matrices are stored [input, output].
    const transposed = (name: string, inputs: number, outputs: number) => ({
      ...stacked(inputs, [name, outputs]),
      transposed: true,
    });
    return {
      prefixes: ["transformer."],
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
  },
};
