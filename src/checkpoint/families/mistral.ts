import type { Family } from "../architecture.js";
import { llamaLayout, llamaSettings, windowOf } from "./llama.js";

/** A Llama with a sliding window. transformers calls one that has `layer_types` a Ministral. */
export const MISTRAL: Family = {
  name: "mistral",
  modelTypes: ["mistral", "ministral"],
  llamaCppName: "llama",

  readConfig(given) {
    const config = given.withDefaults({ num_key_value_heads: 8, sliding_window: 4096 });
    const hasWindow = config.get("sliding_window") !== undefined;
    return llamaSettings(config, (layer) => ({ window: windowOf(config, layer, hasWindow) }));
  },

  layout: (architecture) => llamaLayout(architecture),
};
