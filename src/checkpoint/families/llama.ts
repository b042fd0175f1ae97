import { ATTENTION_MATRICES, type Family, MLP_MATRICES, stacked } from "../architecture.js";

/** Qwen2 differs from Llama only in having QKV biases. */
export const LLAMA: Family = {
  name: "llama",
  modelTypes: ["llama", "qwen2"],
  llamaCppName: "llama",

  readConfig(config) {
    config.only("use_sliding_window", false);
    const kinds = [config.get("layer_types") ?? []].flat();
    if (kinds.some((kind) => kind !== "full_attention")) {
      throw config.unsupported("layer_types", "full_attention");
    }
    const { width, ...sizes } = config.commonSizes();
    const heads = config.size("num_attention_heads", "heads");
    const headWidth = config.size("head_dim", "headWidth", Math.floor(width / heads));
    const oldKeys = { base: "rope_theta", share: "partial_rotary_factor" };
    const rotary = config.rotary(headWidth, oldKeys, 1);
    if (rotary.width !== headWidth) throw config.unsupported(oldKeys.share, "1");
    return {
      ...sizes,
      width,
      heads,
      kvHeads: config.divisor("num_key_value_heads", heads, heads),
      headWidth,
      epsilon: config.positive("rms_norm_eps", 1e-6),
      finalNorm: "rms",
      block: () => ({
        norm: "rms",
        rotary,
        activation: config.activation("hidden_act", "silu"),
        gated: true,
        parallel: false,
      }),
      tied: config.flag("tie_word_embeddings", false),
      biased:
        config.get("model_type") === "qwen2"
          ? ["qkv"]
          : [
              ...(config.flag("attention_bias", false) ? ATTENTION_MATRICES : []),
              ...(config.flag("mlp_bias", false) ? MLP_MATRICES : []),
            ],
    };
  },

  layout({ width, hidden, heads, kvHeads, headWidth }) {
    return {
      prefix: "model.",
      embedding: "embed_tokens",
      block: (layer) => ({
        attentionNorm: `layers.${layer}.input_layernorm`,
        qkv: stacked(
          width,
          [`layers.${layer}.self_attn.q_proj`, heads * headWidth],
          [`layers.${layer}.self_attn.k_proj`, kvHeads * headWidth],
          [`layers.${layer}.self_attn.v_proj`, kvHeads * headWidth],
        ),
        attentionOut: stacked(heads * headWidth, [`layers.${layer}.self_attn.o_proj`, width]),
        mlpNorm: `layers.${layer}.post_attention_layernorm`,
        mlpIn: stacked(
          width,
          [`layers.${layer}.mlp.gate_proj`, hidden],
          [`layers.${layer}.mlp.up_proj`, hidden],
        ),
        mlpOut: stacked(hidden, [`layers.${layer}.mlp.down_proj`, width]),
      }),
      finalNorm: "norm",
      unembedding: ["lm_head"],
      needsBias: () => false,
    };
  },
};
