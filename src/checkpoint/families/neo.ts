import { type Family, MLP_MATRICES, stacked } from "../architecture.js";
import type { Config } from "../config.js";

/** Like GPT-2, but its attention is not scaled, and its local blocks have a window. */
export const GPT_NEO: Family = {
  name: "gpt-neo",
  modelTypes: ["gpt_neo"],
  // llama.cpp does not run GPT-Neo, so this is transformers' name.
  llamaCppName: "gpt_neo",
  addsBos: true,

  readConfig(config) {
    const width = config.size("hidden_size", "width");
    const heads = config.divisor(config.either("num_heads", "num_attention_heads"), width);
    const layers = config.size(config.either("num_layers", "num_hidden_layers"), "layers");
    const kinds = attentionKinds(config, layers);
    return {
      layers,
      width,
      hidden: config.size("intermediate_size", "hidden", 4 * width),
      heads,
      kvHeads: heads,
      headWidth: width / heads,
      vocabulary: config.size("vocab_size", "vocabulary"),
      context: config.size("max_position_embeddings", "context"),
      epsilon: config.positive("layer_norm_epsilon", 1e-5),
      finalNorm: "layer",
      block: (layer) => ({
        norm: "layer",
        rotary: { width: 0, base: 0 },
        attentionScale: 1,
        window: kinds[layer] === "local" ? config.size("window_size", "context", 256) : undefined,
        activation: config.activation("activation_function", "gelu_new"),
        gated: false,
        parallel: false,
      }),
      tied: config.flag("tie_word_embeddings", true),
      biased: ["attentionOut", ...MLP_MATRICES],
    };
  },

  layout: ({ width, hidden }) => ({
    prefixes: ["transformer."],
    embedding: "wte",
    positions: "wpe",
    block: (layer) => ({
      attentionNorm: `h.${layer}.ln_1`,
      qkv: stacked(
        width,
        [`h.${layer}.attn.attention.q_proj`, width],
        [`h.${layer}.attn.attention.k_proj`, width],
        [`h.${layer}.attn.attention.v_proj`, width],
      ),
      attentionOut: stacked(width, [`h.${layer}.attn.attention.out_proj`, width]),
      mlpNorm: `h.${layer}.ln_2`,
      mlpIn: stacked(width, [`h.${layer}.mlp.c_fc`, hidden]),
      mlpOut: stacked(hidden, [`h.${layer}.mlp.c_proj`, width]),
    }),
    finalNorm: "ln_f",
    unembedding: ["lm_head"],
    needsBias: (name) => /^(h\.|ln_f)/.test(name),
  }),
};

/** [layer]. `attention_layers` lists them, and `attention_types` holds [pattern, repeats] pairs. */
function attentionKinds(config: Config, layers: number): unknown[] {
  const key = config.either("attention_types", "attention_layers");
  const refusal = config.unsupported(key, `global or local, for each of the ${layers} layers`);
  const stored = config.get(key) ?? [[["global", "local"], 12]];
  const kinds: unknown[] = [];
  for (const run of key === "attention_layers" ? [[stored, 1]] : [stored].flat()) {
    const [pattern, repeats] = Array.isArray(run) ? run : [];
    const isPair = Array.isArray(pattern) && pattern.length > 0 && Number.isInteger(repeats);
    if (!isPair || kinds.length + pattern.length * repeats > layers) throw refusal;
    for (let repeat = 0; repeat < repeats; repeat++) kinds.push(...pattern);
  }
  const areKnown = kinds.every((kind) => kind === "global" || kind === "local");
  if (kinds.length !== layers || !areKnown) throw refusal;
  return kinds;
}
