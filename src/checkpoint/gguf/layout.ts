// llama.cpp names a tensor by its role, alike in every family.
import { type Architecture, type Layout, stacked } from "../architecture.js";

/** `original` is the family's layout in safetensors, which says what tensors it has. */
export function ggufLayout(architecture: Architecture, original: Layout): Layout {
  const { width, hidden, heads, kvHeads, headWidth, finalNorm, gguf } = architecture;
  const [queries, keys] = [heads * headWidth, kvHeads * headWidth];
  return {
    prefixes: [],
    embedding: "token_embd",
    positions: original.positions && "position_embd",
    block(layer) {
      const has = original.block(layer);
      const named = (role: string) => `blk.${layer}.${role}`;
      return {
        attentionNorm: has.attentionNorm && named("attn_norm"),
        qkv: gguf?.fusesQkv
          ? stacked(width, [named("attn_qkv"), queries + 2 * keys])
          : stacked(
              width,
              [named("attn_q"), queries],
              [named("attn_k"), keys],
              [named("attn_v"), keys],
            ),
        queryNorm: has.queryNorm && named("attn_q_norm"),
        keyNorm: has.keyNorm && named("attn_k_norm"),
        normsHeadsTogether: has.normsHeadsTogether,
        attentionOut: stacked(queries, [named("attn_output"), width]),
        attentionOutNorm: has.attentionOutNorm && named("post_attention_norm"),
        mlpNorm: has.mlpNorm && named("ffn_norm"),
        mlpIn:
          has.mlpIn.parts.length === 1
            ? stacked(width, [named("ffn_up"), has.mlpIn.outputs])
            : stacked(width, [named("ffn_gate"), hidden], [named("ffn_up"), hidden]),
        mlpOut: stacked(hidden, [named("ffn_down"), width]),
        mlpOutNorm: has.mlpOutNorm && named("post_ffw_norm"),
      };
    },
    finalNorm: "output_norm",
    unembedding: ["output"],
    // The converter has already added 1 to Gemma's gains.
    storesGainsLessOne: false,
    needsBias: (name) => finalNorm === "layer" && /norm$|\.ffn_/.test(name),
  };
}
