import { ATTENTION_MATRICES, type Family, MLP_MATRICES, stacked } from "../architecture.js";
import { readRotary } from "../rotary.js";

export const GPT_NEOX: Family = {
  name: "gpt-neox",
  modelTypes: ["gpt_neox"],
  llamaCppName: "gptneox",

  readConfig(config) {
    const { width, ...sizes } = config.commonSizes();
    const heads = config.divisor("num_attention_heads", width);
    config.only("head_dim", width / heads);
    const attention = config.flag("attention_bias", true) ? ATTENTION_MATRICES : [];
    return {
      ...sizes,
      width,
      heads,
      kvHeads: heads,
      headWidth: width / heads,
      epsilon: config.positive("layer_norm_eps", 1e-5),
      finalNorm: "layer",
      block: () => ({
        norm: "layer",
        rotary: readRotary(config, {
          headWidth: width / heads,
          baseKey: "rotary_emb_base",
          shareKey: "rotary_pct",
          share: 0.25,
        }),
        activation: config.activation("hidden_act", "gelu"),
        gated: false,
        parallel: config.flag("use_parallel_residual", true),
      }),
      tied: config.flag("tie_word_embeddings", false),
      biased: [...attention, ...MLP_MATRICES],
    };
  },

  layout({ width, hidden, heads, headWidth }) {
    // Stored outputs run [head, query/key/value, head width].
    const interleaved = (name: string) => ({
      inputs: width,
      outputs: 3 * width,
      parts: [0, 1, 2].flatMap((kind) =>
        Array.from({ length: heads }, (_, head) => ({
          name,
          outputs: 3 * width,
          first: (3 * head + kind) * headWidth,
          count: headWidth,
        })),
      ),
    });
    return {
      prefixes: ["gpt_neox."],
      embedding: "embed_in",
      block: (layer) => ({
        attentionNorm: `layers.${layer}.input_layernorm`,
        qkv: interleaved(`layers.${layer}.attention.query_key_value`),
        attentionOut: stacked(width, [`layers.${layer}.attention.dense`, width]),
        mlpNorm: `layers.${layer}.post_attention_layernorm`,
        mlpIn: stacked(width, [`layers.${layer}.mlp.dense_h_to_4h`, hidden]),
        mlpOut: stacked(hidden, [`layers.${layer}.mlp.dense_4h_to_h`, width]),
      }),
      finalNorm: "final_layer_norm",
      unembedding: ["embed_out", "lm_head"],
      needsBias: (name) => /norm$|\.mlp\./.test(name),
    };
  },
};
