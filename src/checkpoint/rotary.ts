import { isRecord } from "../formats/json.js";
import type { Config } from "./config.js";

/** How a model stretches its rotary wavelengths, to read more tokens than it was first trained on. */
export type RotaryScaling =
  | { kind: "linear"; factor: number }
  | { kind: "listed"; factors: number[] }
  | { kind: "llama3"; factor: number; low: number; high: number; firstContext: number }
  | {
      kind: "longrope";
      /** [width / 2]: for sequences of up to `firstContext` tokens, and for longer ones. */
      short: number[];
      long: number[];
      firstContext: number;
      /** Sets the amplitude, unless that is given. */
      factor: number;
      amplitude?: number;
    };

export interface Rotary {
  /** How many of each head's features are rotated. 0 means no rotary positions. */
  width: number;
  base: number;
  scaling?: RotaryScaling;
}

/** What a family's config may say about rotary positions. */
export interface RotaryRules {
  headWidth: number;
  /** Older configs have these keys at the top level. */
  baseKey?: string;
  shareKey?: string;
  /** The default share of a head that is rotated. Without one, only the whole head may be. */
  share?: number;
  /** The values of `rope_type` besides "default", with what each means. */
  scalings?: Record<string, "linear" | "llama3" | "longrope">;
}

/** Reads the one set of settings that most families have, under its old or its new key. */
export function readRotary(config: Config, rules: RotaryRules): Rotary {
  const isSet = (value: unknown) => (isRecord(value) ? Object.keys(value).length > 0 : value);
  const key = isSet(config.get("rope_scaling")) ? "rope_scaling" : "rope_parameters";
  const rope = config.section(key);
  if (Object.values(config.get(key) ?? {}).some(isRecord)) {
    throw config.unsupported(key, "one set of rotary settings");
  }
  return rotaryIn(rope, config, rules);
}

/** `rope` is one set of settings. The whole `config` gives what it leaves out. */
export function rotaryIn(rope: Config, config: Config, rules: RotaryRules): Rotary {
  const { headWidth, baseKey = "rope_theta", shareKey = "partial_rotary_factor" } = rules;
  const [holder, key] =
    rope.get("partial_rotary_factor") === undefined
      ? [config, shareKey]
      : [rope, "partial_rotary_factor"];
  const width = Math.floor(headWidth * holder.positive(key, rules.share ?? 1));
  if (rules.share === undefined && width !== headWidth) throw holder.unsupported(key, "1");
  if (width % 2 !== 0 || width > headWidth) {
    throw holder.unsupported(key, `a share that covers an even part of ${headWidth}`);
  }
  const base = rope.positive("rope_theta", config.positive(baseKey, 10_000));
  return { width, base, scaling: readScaling(rope, config, width, rules) };
}

function readScaling(
  rope: Config,
  config: Config,
  width: number,
  { scalings = { linear: "linear", llama3: "llama3" } }: RotaryRules,
): RotaryScaling | undefined {
  const typeKey = rope.get("rope_type") === undefined ? "type" : "rope_type";
  const type = rope.choice(typeKey, ["default", ...Object.keys(scalings)], "default");
  if (type === "default") return undefined;
  const kind = scalings[type];
  if (kind === "linear") return { kind, factor: rope.positive("factor") };

  // As in transformers, the top level's value wins.
  const context = config.size("max_position_embeddings", "context");
  const key = "original_max_position_embeddings";
  const firstContext = config.size(key, "context", rope.size(key, "context", context));
  if (kind === "llama3") {
    const [low, high] = [rope.positive("low_freq_factor"), rope.positive("high_freq_factor")];
    if (high <= low) throw rope.unsupported("high_freq_factor", `a number above ${low}`);
    return { kind, factor: rope.positive("factor"), low, high, firstContext };
  }
  for (const unused of ["short_mscale", "long_mscale"]) rope.only(unused, undefined);
  return {
    kind,
    short: rope.positives("short_factor", width / 2),
    long: rope.positives("long_factor", width / 2),
    firstContext,
    factor: rope.positive("factor", context / firstContext),
    amplitude: rope.optionalPositive("attention_factor"),
  };
}
