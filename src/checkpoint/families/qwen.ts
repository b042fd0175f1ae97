import type { Family, FamilySettings } from "../architecture.js";
import type { Config } from "../config.js";
import { attentionBiases, llamaLayout, llamaSettings, queryKeyNorms, windowOf } from "./llama.js";

/** A Llama with QKV biases. */
export const QWEN2: Family = {
  name: "qwen2",
  identityName: "llama",
  modelTypes: ["qwen2"],
  llamaCppName: "qwen2",
  readConfig: (config) => ({ ...qwenSettings(config), biased: ["qkv"] }),
  layout: (architecture) => llamaLayout(architecture),
};

/** A Llama with a norm on each head's queries and keys. */
export const QWEN3: Family = {
  name: "qwen3",
  modelTypes: ["qwen3"],
  llamaCppName: "qwen3",
  readConfig: (config) => ({
    ...qwenSettings(config.withDefaults({ head_dim: 128 })),
    biased: attentionBiases(config),
  }),
  layout: (architecture) => llamaLayout(architecture, queryKeyNorms),
};

/** With `use_sliding_window`, the blocks from `max_window_layers` on have a window. */
function qwenSettings(given: Config): FamilySettings {
  const config = given.withDefaults({ sliding_window: 4096, max_window_layers: 28 });
  const isOn = config.flag("use_sliding_window", false);
  const hasWindow = isOn && config.get("sliding_window") !== undefined;
  const first = hasWindow ? config.count("max_window_layers") : Infinity;
  return llamaSettings(config, (layer) => {
    const window = windowOf(config, layer, layer >= first);
    if (window && !isOn) {
      throw config.unsupported("layer_types", "full_attention, unless use_sliding_window is true");
    }
    return { window };
  });
}
