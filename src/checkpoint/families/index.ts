import type { Architecture, Layout } from "../architecture.js";
import { Config } from "../config.js";
import { gpt2Architecture, gpt2Layout } from "./gpt2.js";
import { llamaArchitecture, llamaLayout } from "./llama.js";
import { neoxArchitecture, neoxLayout } from "./neox.js";

const MODEL_TYPES = new Map<unknown, (config: Config) => Architecture>([
  ["gpt2", gpt2Architecture],
  ["gpt_neox", neoxArchitecture],
  ["llama", llamaArchitecture],
  ["qwen2", llamaArchitecture],
]);

const LAYOUTS = { gpt2: gpt2Layout, "gpt-neox": neoxLayout, llama: llamaLayout };

export function readArchitecture(values: Record<string, unknown>, model: string): Architecture {
  const config = new Config(values, model);
  const read = MODEL_TYPES.get(config.get("model_type"));
  if (!read) throw config.unsupported("model_type", [...MODEL_TYPES.keys()].join(", "));
  if (config.get("quantization_config")) {
    throw config.unsupported("quantization_config", "F32, F16 and BF16 weights");
  }
  if (Object.keys(config.get("per_layer_config") ?? {}).length > 0) {
    throw config.unsupported("per_layer_config", "the same settings in every layer");
  }
  config.only("is_causal", true);
  const weights = config.get("transformers_weights") ?? "model.safetensors";
  if (!/^model\.safetensors(\.index\.json)?$/.test(String(weights))) {
    throw config.unsupported("transformers_weights", "model.safetensors, or its index");
  }
  return read(config);
}

export function layoutOf(architecture: Architecture): Layout {
  return LAYOUTS[architecture.family](architecture);
}
