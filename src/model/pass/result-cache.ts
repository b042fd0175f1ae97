import { openResultCache, type ResultCache } from "../../cache/store.js";
import { digestOf } from "../identity.js";
import type { Site } from "../readout.js";
import { gatherRows } from "../rows.js";
import type { Span } from "../text/positions.js";
import type { ModelInfo } from "../types.js";

/** Raise this with any change to the values that the engine computes. */
export const ENGINE_VERSION = 2;

/** One prompt's results in the cache, keyed by the identity, its tokens and the question. */
export class StoredResults {
  private readonly cache: ResultCache = openResultCache();
  private hasWritten = false;

  constructor(private readonly info: ModelInfo) {}

  /** [layer, width]. If all layers are cached, any subset of them is taken from those. */
  residuals(
    tokens: readonly number[],
    site: Site,
    layers: number[],
    span: Span,
  ): Float32Array | undefined {
    const exact = this.floats(tokens, [site, layers, span]);
    if (exact || layers.length === this.info.layers) return exact;
    const every = Array.from({ length: this.info.layers }, (_, layer) => layer);
    const all = this.floats(tokens, [site, every, span]);
    return all && gatherRows(all, layers, this.info.width);
  }

  floats(tokens: readonly number[], question: unknown[]): Float32Array | undefined {
    const bytes = this.cache.get(this.key(tokens, question));
    return bytes && new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  }

  set(tokens: readonly number[], question: unknown[], values: Float32Array): void {
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.cache.set(this.key(tokens, question), bytes);
    this.hasWritten = true;
  }

  async close(): Promise<void> {
    if (this.hasWritten) await this.cache.prune();
  }

  private key(tokens: readonly number[], question: unknown[]): string {
    const { identity, precision } = this.info;
    return digestOf(ENGINE_VERSION, identity, precision, question, tokens);
  }
}
