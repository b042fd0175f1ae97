// How each value of `general.architecture` differs from a Llama. What a file leaves unsaid is as
// in llama.cpp's src/models.
import type { BlockSpec, FamilySettings } from "../architecture.js";
import type { Metadata } from "./metadata.js";

/** `llama` is what the keys that all families share would mean for a Llama. */
type Changes = (llama: FamilySettings, metadata: Metadata) => FamilySettings;

export const GGUF_FAMILIES: Record<string, { family: string; changes?: Changes }> = {
  gpt2: { family: "gpt2", changes: gpt2 },
  gptneox: { family: "gpt-neox", changes: gptNeox },
  // Mistral's files say "llama" too, and record no window.
  llama: { family: "llama" },
  qwen2: { family: "qwen2" },
  qwen3: { family: "qwen3" },
  gemma2: { family: "gemma2", changes: gemma2 },
  gemma3: { family: "gemma3", changes: gemma3 },
  phi3: { family: "phi3", changes: phi3 },
  olmo2: { family: "olmo2" },
};

function withBlocks(
  settings: FamilySettings,
  changes: (layer: number, block: BlockSpec) => Partial<BlockSpec>,
): FamilySettings {
  const block = (layer: number): BlockSpec => {
    const unchanged = settings.block(layer);
    return { ...unchanged, ...changes(layer, unchanged) };
  };
  return { ...settings, block };
}

function withLayerNorms(
  llama: FamilySettings,
  metadata: Metadata,
  changes: Partial<BlockSpec>,
): FamilySettings {
  const epsilon = metadata.positive("attention.layer_norm_epsilon");
  const block = { ...llama.block(0), norm: "layer", gated: false, ...changes } as const;
  return { ...llama, epsilon, finalNorm: "layer", block: () => block };
}

function gpt2(llama: FamilySettings, metadata: Metadata): FamilySettings {
  const rotary = { width: 0, base: 0 };
  return withLayerNorms(llama, metadata, { activation: "gelu-tanh", rotary });
}

/** The file does not name the activation. This is Pythia's. */
function gptNeox(llama: FamilySettings, metadata: Metadata): FamilySettings {
  const parallel = metadata.flag("use_parallel_residual", true);
  return withLayerNorms(llama, metadata, { activation: "gelu-erf", parallel });
}

function phi3(llama: FamilySettings, metadata: Metadata): FamilySettings {
  return withBlocks(llama, () => ({ window: windowIn(metadata) }));
}

function gemma2(llama: FamilySettings, metadata: Metadata): FamilySettings {
  const hasWindow = windowPattern(metadata, 2);
  const settings = withBlocks(gemma(llama, 46), (layer) => ({
    window: hasWindow(layer) ? windowIn(metadata, 4096) : undefined,
    softCap: metadata.positive("attn_logit_softcapping", 50),
  }));
  return { ...settings, logitCap: metadata.positive("final_logit_softcapping", 30) };
}

/**
 * Ollama's own files have other keys for the bases. Those that hold a vision model leave out its
 * linear scaling, and those with `rope.global` have a cap on logits that is not meant to apply.
 */
function gemma3(llama: FamilySettings, metadata: Metadata): FamilySettings {
  const base = (key: string, preferred: string, fallback: number) =>
    metadata.positive(preferred, metadata.positive(key, fallback));
  const { width, scaling } = llama.block(0).rotary;
  const hasVision = metadata.isOn("mm.tokens_per_image");
  const local = { width, base: base("rope.local.freq_base", "rope.freq_base_swa", 10_000) };
  const global = {
    width,
    base: base("rope.global.freq_base", "rope.freq_base", 1_000_000),
    scaling: scaling ?? (hasVision ? ({ kind: "linear", factor: 8 } as const) : undefined),
  };
  const [window, hasWindow] = [windowIn(metadata), windowPattern(metadata, 6)];
  const settings = withBlocks(gemma(llama, 62), (layer) =>
    window && hasWindow(layer) ? { window, rotary: local } : { rotary: global },
  );
  const isCapped =
    metadata.isOn("final_logit_softcapping") && !metadata.isOn("rope.global.freq_base");
  return {
    ...settings,
    logitCap: isCapped ? metadata.positive("final_logit_softcapping") : undefined,
  };
}

/** The file does not hold the attention's scale. The 27B model has its own, and is known by depth. */
function gemma(llama: FamilySettings, layersOf27B: number): FamilySettings {
  const { layers, width, heads, headWidth } = llama;
  const attentionScale = 1 / Math.sqrt(layers === layersOf27B ? width / heads : headWidth);
  const settings = withBlocks(llama, () => ({ activation: "gelu-tanh", attentionScale }));
  return { ...settings, embeddingScale: Math.sqrt(width) };
}

function windowIn(metadata: Metadata, fallback?: number): number | undefined {
  const key = "attention.sliding_window";
  return metadata.isOn(key) ? metadata.size(key, "context") : fallback;
}

/** The key says of each block whether it has a window, or that the last of every so many has none. */
function windowPattern(metadata: Metadata, usualPeriod: number): (layer: number) => boolean {
  const key = "attention.sliding_window_pattern";
  const listed = metadata.get(key);
  return (layer) => {
    if (!Array.isArray(listed)) return (layer + 1) % metadata.size(key, "layers", usualPeriod) > 0;
    if (typeof listed[layer] === "boolean") return listed[layer];
    throw metadata.unsupported(key, "true or false, for each layer");
  };
}
