import type { GgufMetadata } from "../../formats/gguf/open.js";
import { Config } from "../config.js";

/** Keys that do not change what a text model's blocks or logits compute. */
const HARMLESS =
  /^(vocab_size|pooling_type|tensor_data_layout|rope\.scaling\.(finetuned|original_context_length)|(vision|mm)\..*)$/;

/** The keys of a GGUF file that start with `prefix`. It notes which of them have been read. */
export class Metadata extends Config {
  protected override readonly source = "metadata";
  private readonly read = new Set<string>();

  constructor(all: GgufMetadata, model: string, prefix: string) {
    const keys = Object.keys(all).filter((key) => key.startsWith(prefix));
    super(
      Object.fromEntries(keys.map((key) => [key.slice(prefix.length), all[key]])),
      model,
      prefix,
    );
  }

  override get(key: string): unknown {
    this.read.add(key);
    return super.get(key);
  }

  /** GGUF writes 0 for a setting that is off. */
  isOn(key: string): boolean {
    return (this.get(key) ?? 0) !== 0;
  }

  /** A key that nothing has read may change the arithmetic. */
  refuseUnread(): void {
    const key = Object.keys(this.values).find((key) => !this.read.has(key) && !HARMLESS.test(key));
    if (key !== undefined) throw this.unsupported(key, "a file without this setting");
  }
}
