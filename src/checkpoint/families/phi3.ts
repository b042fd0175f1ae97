import { type Family, stacked } from "../architecture.js";
import { readRotary } from "../rotary.js";
import { llamaLayout, llamaSettings, slides } from "./llama.js";

/** Phi-3's first configs called longrope "su" or "yarn". */
const SCALINGS = { longrope: "longrope", su: "longrope", yarn: "longrope" } as const;

/** A Llama with fused matrices, partial rotary and longrope. */
export const PHI3: Family = {
  name: "phi3",
  modelTypes: ["phi3"],
  llamaCppName: "phi3",

  readConfig(given) {
    const config = given.withDefaults({
      rms_norm_eps: 1e-5,
      original_max_position_embeddings: 4096,
    });
    const hasWindow = config.get("sliding_window") !== undefined;
    return llamaSettings(config, (layer, headWidth) => {
      if (slides(config, layer, hasWindow) !== hasWindow) {
        throw config.unsupported("layer_types", "what sliding_window says, in every layer");
      }
      return {
        window: hasWindow ? config.size("sliding_window", "context") : undefined,
        rotary: readRotary(config, { headWidth, share: 1, scalings: SCALINGS }),
      };
    });
  },

  layout(architecture) {
    const { width, hidden, heads, kvHeads, headWidth } = architecture;
    return llamaLayout(architecture, (block) => ({
      qkv: stacked(width, [`${block}.self_attn.qkv_proj`, (heads + 2 * kvHeads) * headWidth]),
      mlpIn: stacked(width, [`${block}.mlp.gate_up_proj`, 2 * hidden]),
    }));
  },
};
