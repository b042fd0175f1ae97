import { InputError, quote } from "../errors.js";
import { isRecord } from "../formats/json.js";
import type { Activation } from "../native/addon.js";

/** Several times the largest public models' sizes. */
export const LIMITS = {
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

/** The engine computes in float32, so a setting must be well inside its range. */
export function isPositive(value: unknown): value is number {
  return typeof value === "number" && value >= 1e-30 && value <= 1e30;
}

/** Checked access to a config.json. A value that we do not implement is named and refused. */
export class Config {
  /** Where errors say that a key is. */
  protected readonly source: string = "config.json";

  constructor(
    readonly values: Record<string, unknown>,
    private readonly model: string,
    /** What errors put before a key, such as "text_config.". */
    private readonly path = "",
  ) {}

  /** The settings inside a key. There are none if it is missing. */
  section(key: string): Config {
    const values = this.get(key) ?? {};
    if (!isRecord(values)) throw this.unsupported(key, "an object");
    return new Config(values, this.model, `${this.path}${key}.`);
  }

  /** Fills in keys that are missing. One that is null stays so, which turns its setting off. */
  withDefaults(defaults: Record<string, unknown>): Config {
    return new Config({ ...defaults, ...this.values }, this.model, this.path);
  }

  /** Of two keys for one setting, the one that transformers reads: the second, if it is there. */
  either(key: string, preferred: string): string {
    return this.get(preferred) === undefined ? key : preferred;
  }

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

  positive(key: string, fallback?: number): number {
    const value = this.get(key) ?? fallback;
    if (!isPositive(value)) throw this.unsupported(key, "a number above 0");
    return value;
  }

  optionalPositive(key: string): number | undefined {
    return this.get(key) === undefined ? undefined : this.positive(key);
  }

  positives(key: string, length: number): number[] {
    const values = this.get(key);
    if (Array.isArray(values) && values.length === length && values.every(isPositive))
      return values;
    throw this.unsupported(key, `a list of ${length} numbers above 0`);
  }

  count(key: string): number {
    const value = this.get(key);
    if (Number.isInteger(value) && Number(value) >= 0) return value as number;
    throw this.unsupported(key, "a whole number from 0");
  }

  choice(key: string, choices: string[], fallback: string): string {
    const value = (this.get(key) ?? fallback) as string;
    if (!choices.includes(value)) throw this.unsupported(key, choices.join(", "));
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
    if ((this.get(key) ?? value) !== value) throw this.unsupported(key, String(value ?? null));
  }

  unsupported(key: string, supported: string): InputError {
    const value = JSON.stringify(this.get(key))?.slice(0, 80) ?? "missing";
    return new InputError(
      `Cannot run ${this.model}: ${quote(this.path + key)} in its ${this.source} is ${value}. Supported: ${supported}.`,
    );
  }
}
