import type { Architecture, Family } from "../architecture.js";
import { Config } from "../config.js";
import { GEMMA2, GEMMA3 } from "./gemma.js";
import { GPT2 } from "./gpt2.js";
import { LLAMA } from "./llama.js";
import { MISTRAL } from "./mistral.js";
import { GPT_NEO } from "./neo.js";
import { GPT_NEOX } from "./neox.js";
import { OLMO2 } from "./olmo2.js";
import { PHI3 } from "./phi3.js";
import { QWEN2, QWEN3 } from "./qwen.js";

const FAMILIES: Family[] = [
  GPT2,
  GPT_NEOX,
  LLAMA,
  QWEN2,
  QWEN3,
  MISTRAL,
  GEMMA2,
  GEMMA3,
  PHI3,
  OLMO2,
  GPT_NEO,
];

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
  refuseInAnyFamily(config);
  refuseInAnyFamily(config.section("text_config"));
  const { block, ...settings } = family.readConfig(config);
  const blocks = Array.from({ length: settings.layers }, (_, layer) => block(layer));
  return { family: family.name, ...settings, blocks };
}

function refuseInAnyFamily(config: Config): void {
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
}

/** The family of an architecture, or of a loaded model's `info`. */
export function familyOf({ family }: { family: string }): Family {
  return FAMILIES.find(({ name }) => name === family) as Family;
}
