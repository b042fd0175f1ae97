import {
  type Architecture,
  ATTENTION_MATRICES,
  type BlockMatrix,
  type Layout,
  MLP_MATRICES,
  stacked,
} from "../architecture.js";
import type { Config } from "../config.js";

/** Llama and Qwen2, which differs only in having QKV biases. */
export function llamaArchitecture(config: Config): Architecture {
  config.only("use_sliding_window", false);
  const kinds = [config.get("layer_types") ?? []].flat();
  if (kinds.some((kind) => kind !== "full_attention")) {
    throw config.unsupported("layer_types", "full_attention");
  }
  const width = config.size("hidden_size", "width");
  const heads = config.size("num_attention_heads", "heads");
  const headWidth = config.size("head_dim", "headWidth", Math.floor(width / heads));
  const oldKeys = { base: "rope_theta", share: "partial_rotary_factor" };
  const rotary = config.rotary(headWidth, oldKeys, 1);
  if (rotary.rotaryWidth !== headWidth) throw config.unsupported(oldKeys.share, "1");
  return {
    family: "llama",
    layers: config.size("num_hidden_layers", "layers"),
    width,
    hidden: config.size("intermediate_size", "hidden"),
    heads,
    keyHeads: config.divisor("num_key_value_heads", heads, heads),
    headWidth,
    vocabulary: config.size("vocab_size", "vocabulary"),
    context: config.size("max_position_embeddings", "context"),
    activation: config.activation("hidden_act", "silu"),
    epsilon: config.positive("rms_norm_eps", 1e-6),
    ...rotary,
    parallel: false,
    tied: config.flag("tie_word_embeddings", false),
    biased: biasedMatrices(config),
  };
}

function biasedMatrices(config: Config): BlockMatrix[] {
  if (config.get("model_type") === "qwen2") return ["qkv"];
  return [
    ...(config.flag("attention_bias", false) ? ATTENTION_MATRICES : []),
    ...(config.flag("mlp_bias", false) ? MLP_MATRICES : []),
  ];
}

export function llamaLayout({ width, hidden, heads, keyHeads, headWidth }: Architecture): Layout {
  return {
    prefix: "model.",
    embedding: "embed_tokens",
    block: (layer) => ({
      attentionNorm: `layers.${layer}.input_layernorm`,
      qkv: stacked(
        width,
        [`layers.${layer}.self_attn.q_proj`, heads * headWidth],
        [`layers.${layer}.self_attn.k_proj`, keyHeads * headWidth],
        [`layers.${layer}.self_attn.v_proj`, keyHeads * headWidth],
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
}
