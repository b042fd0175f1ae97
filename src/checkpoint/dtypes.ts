// The types that weights are stored in. The addon has ggml's list of them, and its code for each.
import type { Dtype } from "../native/addon.js";
import { loadAddon } from "../native/load.js";

export function isReadable(dtype: string): boolean {
  return Object.hasOwn(loadAddon().storedTypes, dtype);
}

/** The size of `count` values, which fill whole blocks. */
export function storedBytes(dtype: Dtype, count: number): number {
  const { blockValues, blockBytes } = loadAddon().storedTypes[dtype];
  return (count / blockValues) * blockBytes;
}

export function decodeValues(values: Uint8Array, dtype: Dtype): Float32Array {
  const output = new Float32Array(Math.round(values.length / storedBytes(dtype, 1)));
  loadAddon().toFloats({ values, dtype, output });
  return output;
}
