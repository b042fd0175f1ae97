import type { Family } from "../architecture.js";
import {
  llamaLayout,
  llamaSettings,
  normsAfterBranches,
  queryKeyNorms,
  refuseWindows,
} from "./llama.js";

/** A Llama whose norms come after each branch, with one more over all queries and over all keys. */
export const OLMO2: Family = {
  name: "olmo2",
  modelTypes: ["olmo2"],
  llamaCppName: "olmo2",

  readConfig(config) {
    refuseWindows(config);
    config.only("attention_bias", false);
    return llamaSettings(config.withDefaults({ rms_norm_eps: 1e-5 }));
  },

  layout: (architecture) =>
    llamaLayout(architecture, (block) => ({
      attentionNorm: undefined,
      mlpNorm: undefined,
      ...normsAfterBranches(block),
      ...queryKeyNorms(block),
      normsHeadsTogether: true,
    })),
};
