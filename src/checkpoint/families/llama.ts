import {
  type Architecture,
  ATTENTION_MATRICES,
  type BlockMatrix,
  type BlockSpec,
  type Family,
  type Layout,
  MLP_MATRICES,
  stacked,
  standardScale,
} from "../architecture.js";
import type { Config } from "../config.js";

/** Qwen2 differs from Llama only in having QKV biases. */
export const LLAMA: Family = {
  name: "llama",
  modelTypes: ["llama", "qwen2"],
  llamaCppName: "llama",
  readConfig,
  layout,
};

function readConfig(config: Config) {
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
  if (rotary.width !== headWidth) throw config.unsupported(oldKeys.share, "1");
  const block: BlockSpec = {
    norm: "rms",
    attentionScale: standardScale(headWidth),
    rotary,
    activation: config.activation("hidden_act", "silu"),
    gated: true,
    parallel: false,
  };
  return {
    layers: config.size("num_hidden_layers", "layers"),
    width,
    hidden: config.size("intermediate_size", "hidden"),
    heads,
    kvHeads: config.divisor("num_key_value_heads", heads, heads),
    headWidth,
    vocabulary: config.size("vocab_size", "vocabulary"),
    context: config.size("max_position_embeddings", "context"),
    epsilon: config.positive("rms_norm_eps", 1e-6),
    finalNorm: block.norm,
    block: () => block,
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

function layout({ width, hidden, heads, kvHeads, headWidth }: Architecture): Layout {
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
}
