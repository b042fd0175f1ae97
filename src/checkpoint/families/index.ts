import type { Architecture, Family } from "../architecture.js";
import { Config } from "../config.js";
import { GPT2 } from "./gpt2.js";
import { LLAMA } from "./llama.js";
import { GPT_NEOX } from "./neox.js";

const FAMILIES: Family[] = [GPT2, GPT_NEOX, LLAMA];

export function readArchitecture(values: Record<string, unknown>, model: string): Architecture {
  const config = new Config(values, model);
  const family = FAMILIES.find(({ modelTypes }) =>
    modelTypes.some((type) => type === config.get("model_type")),
  );
  if (!family)
    throw config.unsupported(
      "model_type",
      FAMILIES.flatMap(({ modelTypes }) => modelTypes).join(", "),
    );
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
  const { block, ...settings } = family.readConfig(config);
  const blocks = Array.from({ length: settings.layers }, (_, layer) => block(layer));
  return { family: family.name, ...settings, blocks };
}

/** The family of an architecture, or of a loaded model's `info`. */
export function familyOf({ family }: { family: string }): Family {
  return FAMILIES.find(({ name }) => name === family) as Family;
}
