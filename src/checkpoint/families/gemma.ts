// Gemma has norms both before and after each branch, gains of 1 + w, and a scaled embedding.
import type {
  Architecture,
  BlockLayout,
  BlockSpec,
  Family,
  FamilySettings,
  Layout,
} from "../architecture.js";
import type { Config } from "../config.js";
import { type Rotary, rotaryIn } from "../rotary.js";
import {
  llamaLayout,
  llamaSettings,
  normsAfterBranches,
  queryKeyNorms,
  windowOf,
} from "./llama.js";

/** Published configs leave out many of these. */
const DEFAULTS = {
  hidden_size: 2304,
  intermediate_size: 9216,
  num_hidden_layers: 26,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  head_dim: 256,
  query_pre_attn_scalar: 256,
  sliding_window: 4096,
  tie_word_embeddings: true,
};

export const GEMMA2: Family = {
  name: "gemma2",
  modelTypes: ["gemma2"],
  llamaCppName: "gemma2",

  readConfig(given) {
    const config = given.withDefaults({
      ...DEFAULTS,
      vocab_size: 256_000,
      max_position_embeddings: 8192,
      attn_logit_softcapping: 50,
      final_logit_softcapping: 30,
    });
    return gemmaSettings(config, (layer) => ({
      window: windowOf(config, layer, layer % 2 === 0),
      softCap: config.optionalPositive("attn_logit_softcapping"),
    }));
  },

  layout: (architecture) => gemmaLayout(architecture, () => ({})),
};

/** `gemma3` also reads images. Only its text model is run. */
export const GEMMA3: Family = {
  name: "gemma3",
  modelTypes: ["gemma3_text", "gemma3"],
  llamaCppName: "gemma3",

  readConfig(given) {
    const hasVision = given.get("model_type") === "gemma3";
    const config = (hasVision ? given.section("text_config") : given).withDefaults({
      ...DEFAULTS,
      vocab_size: 262_208,
      max_position_embeddings: 131_072,
      rope_theta: 1_000_000,
    });
    // transformers reads these caps and does not apply them, so it is not clear what they mean.
    config.only("attn_logit_softcapping", undefined);
    if (hasVision) config.only("final_logit_softcapping", undefined);
    const period = config.size("sliding_window_pattern", "layers", 6);
    const settings = gemmaSettings(config, (layer, headWidth) => {
      const window = windowOf(config, layer, (layer + 1) % period !== 0);
      return { window, rotary: gemma3Rotary(config, headWidth, window !== undefined) };
    });
    return { ...settings, tied: given.flag("tie_word_embeddings", true) };
  },

  layout: (architecture) => ({
    ...gemmaLayout(architecture, queryKeyNorms),
    prefixes: ["model.", "language_model.model.", "language_model.", "model.language_model."],
  }),
};

function gemmaSettings(
  config: Config,
  changes: (layer: number, headWidth: number) => Partial<BlockSpec>,
): FamilySettings {
  config.only("use_bidirectional_attention", false);
  config.only("attention_bias", false);
  const settings = llamaSettings(config, (layer, headWidth) => ({
    activation: config.activation("hidden_activation", "gelu_pytorch_tanh"),
    attentionScale: 1 / Math.sqrt(config.positive("query_pre_attn_scalar")),
    ...changes(layer, headWidth),
  }));
  return {
    ...settings,
    embeddingScale: Math.sqrt(settings.width),
    logitCap: config.optionalPositive("final_logit_softcapping"),
  };
}

/** Blocks with a window have settings of their own, and `rope_scaling` is for the others only. */
function gemma3Rotary(config: Config, headWidth: number, hasWindow: boolean): Rotary {
  const kinds = ["sliding_attention", "full_attention"];
  if (Object.keys(config.get("rope_parameters") ?? {}).some((key) => !kinds.includes(key))) {
    throw config.unsupported("rope_parameters", `settings for ${kinds.join(" and ")}`);
  }
  const own = config.section("rope_parameters").section(kinds[hasWindow ? 0 : 1]);
  const rope = hasWindow ? own : config.section("rope_scaling").withDefaults(own.values);
  const baseKey = hasWindow ? "rope_local_base_freq" : "rope_theta";
  return rotaryIn(rope, config, { headWidth, baseKey, scalings: { linear: "linear" } });
}

function gemmaLayout(
  architecture: Architecture,
  changes: (block: string) => Partial<BlockLayout>,
): Layout {
  const layout = llamaLayout(architecture, (block) => ({
    ...normsAfterBranches(block),
    mlpNorm: `${block}.pre_feedforward_layernorm`,
    ...changes(block),
  }));
  return { ...layout, storesGainsLessOne: true };
}
