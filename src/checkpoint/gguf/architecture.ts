import { InputError, quote } from "../../errors.js";
import type { Gguf } from "../../formats/gguf/open.js";
import { type Architecture, BLOCK_MATRICES, type FamilySettings } from "../architecture.js";
import { Checkpoint } from "../checkpoint.js";
import { isPositive, LIMITS } from "../config.js";
import { readFloats, type Tensors } from "../tensors.js";
import { GGUF_FAMILIES } from "./families.js";
import { Metadata } from "./metadata.js";
import { ggufRotary, type ReadFactors } from "./rotary.js";
import { storedTensors } from "./tensors.js";

/** Ollama keeps Gemma 3's vision model in the same file. */
const VISION_TENSORS = /^(v|mm)\./;

/** Refuses a `general.architecture` that is not implemented. */
export function checkGgufArchitecture(name: string, model: string): void {
  const general = new Metadata({ "general.architecture": name }, model, "general.");
  general.choice("architecture", Object.keys(GGUF_FAMILIES), "");
}

/** Refuses a file that has a setting or a tensor that is not implemented, or that lacks one. */
export async function readGgufArchitecture(gguf: Gguf, model: string): Promise<Architecture> {
  const general = new Metadata(gguf.metadata, model, "general.");
  const name = general.choice("architecture", Object.keys(GGUF_FAMILIES), "");
  general.only("type", "model");
  const { family, changes } = GGUF_FAMILIES[name];

  const unused = new Set(gguf.tensors.keys());
  const { has, get } = storedTensors(model, gguf.tensors);
  const tensors: Tensors = {
    has,
    get(name, shape) {
      unused.delete(name);
      return get(name, shape);
    },
    close: gguf.close,
  };
  const metadata = new Metadata(gguf.metadata, model, `${name}.`);
  const llama = llamaSettings(metadata, rowsOfEmbedding(gguf, model), factorReader(tensors, model));
  const { block, ...settings } = changes?.(llama, metadata) ?? llama;
  const architecture: Architecture = {
    family,
    ...settings,
    tied: !has("output.weight"),
    blocks: Array.from({ length: settings.layers }, (_, layer) => block(layer)),
    gguf: { fusesQkv: has("blk.0.attn_qkv.weight") },
  };
  metadata.refuseUnread();

  const checkpoint = new Checkpoint(architecture, tensors);
  checkpoint.verify();
  checkpoint.outputBytes(checkpoint.unembedding());
  const stray = unused.values().find((name) => !VISION_TENSORS.test(name));
  if (stray === undefined) return architecture;
  throw new InputError(
    `Cannot run ${model}: it has a tensor ${quote(stray)}, which residprobe's ${name} does not use.`,
  );
}

function llamaSettings(
  metadata: Metadata,
  vocabulary: number,
  readFactors: ReadFactors,
): FamilySettings {
  metadata.only("expert_count", 0);
  metadata.only("expert_used_count", 0);
  metadata.only("attention.causal", true);
  const width = metadata.size("embedding_length", "width");
  const heads = metadata.size("attention.head_count", "heads");
  const headWidth = metadata.size("attention.key_length", "headWidth", width / heads);
  metadata.only("attention.value_length", headWidth);
  const context = metadata.size("context_length", "context");
  const rotary = ggufRotary(metadata, { headWidth, context }, readFactors);
  return {
    layers: metadata.size("block_count", "layers"),
    width,
    hidden: metadata.size("feed_forward_length", "hidden"),
    heads,
    kvHeads: metadata.divisor("attention.head_count_kv", heads, heads),
    headWidth,
    vocabulary,
    context,
    epsilon: metadata.positive("attention.layer_norm_rms_epsilon", 1e-6),
    finalNorm: "rms",
    block: () => ({ norm: "rms", rotary, activation: "silu", gated: true, parallel: false }),
    tied: false,
    // A bias is used if it is stored.
    biased: [...BLOCK_MATRICES],
  };
}

function rowsOfEmbedding({ tensors }: Gguf, model: string): number {
  const rows = tensors.get("token_embd.weight")?.shape[0] ?? 0;
  if (rows >= 1 && rows <= LIMITS.vocabulary) return rows;
  throw new InputError(
    `Cannot run ${model}: it needs a tensor "token_embd.weight" of 1 to ${LIMITS.vocabulary} rows.`,
  );
}

function factorReader(tensors: Tensors, model: string): ReadFactors {
  return (name, length) => {
    if (!tensors.has(`${name}.weight`)) return undefined;
    const factors = [...readFloats(tensors.get(`${name}.weight`, [length]), 0, length)];
    if (factors.every(isPositive)) return factors;
    throw new InputError(`Cannot run ${model}: "${name}.weight" must hold numbers above 0.`);
  };
}
