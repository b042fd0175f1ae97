import { InputError } from "../errors.js";
import { isRecord } from "../formats/json.js";
import type { Activation } from "../native/addon.js";

/** Several times the largest public models' sizes. */
const LIMITS = {
  layers: 512,
  width: 32_768,
  hidden: 131_072,
  heads: 1024,
  headWidth: 4096,
  vocabulary: 1_048_576,
  context: 16_777_216,
};

const ACTIVATIONS = new Map<unknown, Activation>([
  ["gelu_new", "gelu-tanh"],
  ["gelu_pytorch_tanh", "gelu-tanh"],
  ["gelu_fast", "gelu-tanh"],
  ["gelu", "gelu-erf"],
  ["silu", "silu"],
  ["swish", "silu"],
]);

/** Checked access to a config.json. A value that we do not implement is named and refused. */
export class Config {
  constructor(
    private readonly values: Record<string, unknown>,
    private readonly model: string,
  ) {}

  get(key: string): unknown {
    return this.values[key] ?? undefined;
  }

  size(key: string, kind: keyof typeof LIMITS, fallback?: number): number {
    const value = this.get(key) ?? fallback;
    const isValid = Number.isInteger(value) && Number(value) >= 1 && Number(value) <= LIMITS[kind];
    if (!isValid) throw this.unsupported(key, `a whole number from 1 to ${LIMITS[kind]}`);
    return value as number;
  }

  /** The sizes that most families store under the same keys. */
  commonSizes() {
    return {
      layers: this.size("num_hidden_layers", "layers"),
      width: this.size("hidden_size", "width"),
      hidden: this.size("intermediate_size", "hidden"),
      vocabulary: this.size("vocab_size", "vocabulary"),
      context: this.size("max_position_embeddings", "context"),
    };
  }

  /** A size that must divide another. */
  divisor(key: string, of: number, fallback?: number): number {
    const value = this.size(key, "heads", fallback);
    if (of % value !== 0) throw this.unsupported(key, `a divisor of ${of}`);
    return value;
  }

  positive(key: string, fallback: number): number {
    const value = this.get(key) ?? fallback;
    if (typeof value !== "number" || !(value > 0)) throw this.unsupported(key, "a number above 0");
    return value;
  }

  flag(key: string, fallback: boolean): boolean {
    const value = this.get(key) ?? fallback;
    if (typeof value !== "boolean") throw this.unsupported(key, "true or false");
    return value;
  }

  activation(key: string, fallback: string): Activation {
    const activation = ACTIVATIONS.get(this.get(key) ?? fallback);
    if (!activation) throw this.unsupported(key, [...ACTIVATIONS.keys()].join(", "));
    return activation;
  }

  /** Refuses any value but this one, which is also the default. */
  only(key: string, value: unknown): void {
    if ((this.get(key) ?? value) !== value) throw this.unsupported(key, String(value));
  }

  /** transformers 5 keeps rotary settings in `rope_parameters`. Earlier ones use `oldKeys`. */
  rotary(headWidth: number, oldKeys: { base: string; share: string }, defaultShare: number) {
    const isSet = (value: unknown) => (isRecord(value) ? Object.keys(value).length > 0 : value);
    const nested = [this.get("rope_scaling"), this.get("rope_parameters")].find(isSet) ?? {};
    if (!isRecord(nested) || Object.values(nested).some(isRecord)) {
      throw this.unsupported("rope_parameters", "one set of rotary settings");
    }
    const rope = new Config(nested, this.model);
    rope.only("rope_type", "default");
    rope.only("type", "default");
    const oldBase = this.positive(oldKeys.base, 10_000);
    const share = rope.positive(
      "partial_rotary_factor",
      this.positive(oldKeys.share, defaultShare),
    );
    const rotaryWidth = Math.floor(headWidth * share);
    if (rotaryWidth % 2 !== 0 || rotaryWidth > headWidth) {
      throw this.unsupported(oldKeys.share, `a share that covers an even part of ${headWidth}`);
    }
    return { width: rotaryWidth, base: rope.positive("rope_theta", oldBase) };
  }

  unsupported(key: string, supported: string): InputError {
    const value = JSON.stringify(this.get(key))?.slice(0, 80) ?? "missing";
    return new InputError(
      `Cannot run ${this.model}: "${key}" in its config.json is ${value}. Supported: ${supported}.`,
    );
  }
}
