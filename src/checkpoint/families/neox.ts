import {
  type Architecture,
  ATTENTION_MATRICES,
  type BlockSpec,
  type Family,
  type Layout,
  type MatrixLayout,
  MLP_MATRICES,
  stacked,
  standardScale,
} from "../architecture.js";
import type { Config } from "../config.js";

export const GPT_NEOX: Family = {
  name: "gpt-neox",
  modelTypes: ["gpt_neox"],
  llamaCppName: "gptneox",
  readConfig,
  layout,
};

function readConfig(config: Config) {
  const width = config.size("hidden_size", "width");
  const heads = config.divisor("num_attention_heads", width);
  config.only("head_dim", width / heads);
  const attention = config.flag("attention_bias", true) ? ATTENTION_MATRICES : [];
  const block: BlockSpec = {
    norm: "layer",
    attentionScale: standardScale(width / heads),
    rotary: config.rotary(width / heads, { base: "rotary_emb_base", share: "rotary_pct" }, 0.25),
    activation: config.activation("hidden_act", "gelu"),
    gated: false,
    parallel: config.flag("use_parallel_residual", true),
  };
  return {
    layers: config.size("num_hidden_layers", "layers"),
    width,
    hidden: config.size("intermediate_size", "hidden"),
    heads,
    kvHeads: heads,
    headWidth: width / heads,
    vocabulary: config.size("vocab_size", "vocabulary"),
    context: config.size("max_position_embeddings", "context"),
    epsilon: config.positive("layer_norm_eps", 1e-5),
    finalNorm: block.norm,
    block: () => block,
    tied: config.flag("tie_word_embeddings", false),
    biased: [...attention, ...MLP_MATRICES],
  };
}

function layout({ width, hidden, heads, headWidth }: Architecture): Layout {
  // Stored outputs run [head, query/key/value, head width].
  const interleaved = (name: string): MatrixLayout => ({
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
    prefix: "gpt_neox.",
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
}
