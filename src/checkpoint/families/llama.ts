// Llama, and what the families that descend from it share.
import {
  type Architecture,
  ATTENTION_MATRICES,
  type BlockLayout,
  type BlockMatrix,
  type BlockSpec,
  type Family,
  type FamilySettings,
  type Layout,
  MLP_MATRICES,
  stacked,
} from "../architecture.js";
import type { Config } from "../config.js";
import { readRotary } from "../rotary.js";

export const LLAMA: Family = {
  name: "llama",
  modelTypes: ["llama"],
  llamaCppName: "llama",

  readConfig(config) {
    refuseWindows(config);
    const mlp = config.flag("mlp_bias", false) ? MLP_MATRICES : [];
    return { ...llamaSettings(config), biased: [...attentionBiases(config), ...mlp] };
  },

  layout: (architecture) => llamaLayout(architecture),
};

/** A Llama without biases. `changes` replaces some of a block's settings. */
export function llamaSettings(
  config: Config,
  changes: (layer: number, headWidth: number) => Partial<BlockSpec> = () => ({}),
): FamilySettings {
  const { width, ...sizes } = config.commonSizes();
  const heads = config.size("num_attention_heads", "heads");
  const headWidth = config.size("head_dim", "headWidth", Math.floor(width / heads));
  return {
    ...sizes,
    width,
    heads,
    kvHeads: config.divisor("num_key_value_heads", heads, heads),
    headWidth,
    epsilon: config.positive("rms_norm_eps", 1e-6),
    finalNorm: "rms",
    block(layer) {
      const changed = changes(layer, headWidth);
      return {
        norm: "rms",
        rotary: changed.rotary ?? readRotary(config, { headWidth }),
        activation: changed.activation ?? config.activation("hidden_act", "silu"),
        gated: true,
        parallel: false,
        ...changed,
      };
    },
    tied: config.flag("tie_word_embeddings", false),
    biased: [],
  };
}

export function attentionBiases(config: Config): BlockMatrix[] {
  return config.flag("attention_bias", false) ? [...ATTENTION_MATRICES] : [];
}

/** Whether a block has a window: as `layer_types` says, or else as the family's own rule does. */
export function slides(config: Config, layer: number, byRule: boolean): boolean {
  const kinds = config.get("layer_types");
  if (kinds === undefined) return byRule;
  const kind = Array.isArray(kinds) ? kinds[layer] : undefined;
  if (kind !== "full_attention" && kind !== "sliding_attention") {
    throw config.unsupported("layer_types", "full_attention or sliding_attention, for each layer");
  }
  return kind === "sliding_attention";
}

export function windowOf(config: Config, layer: number, byRule: boolean): number | undefined {
  return slides(config, layer, byRule) ? config.size("sliding_window", "context") : undefined;
}

export function refuseWindows(config: Config): void {
  config.only("use_sliding_window", false);
  if ([config.get("layer_types") ?? []].flat().some((kind) => kind !== "full_attention")) {
    throw config.unsupported("layer_types", "full_attention");
  }
}

/** `changes` replaces some of a block's tensors, whose names all start with `block`. */
export function llamaLayout(
  { width, hidden, heads, kvHeads, headWidth }: Architecture,
  changes: (block: string) => Partial<BlockLayout> = () => ({}),
): Layout {
  return {
    prefixes: ["model."],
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
      ...changes(`layers.${layer}`),
    }),
    finalNorm: "norm",
    unembedding: ["lm_head"],
    needsBias: () => false,
  };
}

export function queryKeyNorms(block: string): Partial<BlockLayout> {
  return { queryNorm: `${block}.self_attn.q_norm`, keyNorm: `${block}.self_attn.k_norm` };
}

export function normsAfterBranches(block: string): Partial<BlockLayout> {
  return {
    attentionOutNorm: `${block}.post_attention_layernorm`,
    mlpOutNorm: `${block}.post_feedforward_layernorm`,
  };
}
