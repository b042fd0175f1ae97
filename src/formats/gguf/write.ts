import { writeAtomically } from "../atomic-write.js";
import type { GgufMetadata } from "./header.js";

// The layout and these codes are those at the top of ggml's include/gguf.h.
const VERSION = 3;
const ALIGNMENT = 32;
const VALUE_TYPES = { int32: 5, float32: 6, boolean: 7, string: 8, list: 9 };
const FLOAT32_TENSOR = 0;

type Item = string | number | boolean;

/** A tensor's entry in a header. Its shape is outermost first. */
export interface TensorEntry {
  name: string;
  shape: number[];
  /** Its number in `enum ggml_type`. */
  type: number;
  bytes: number;
}

/** Writes one-dimensional float32 tensors. */
export async function writeGguf(
  path: string,
  vectors: Record<string, Float32Array>,
  metadata: GgufMetadata,
): Promise<void> {
  const tensors = Object.entries(vectors).map(([name, { length, byteLength }]) => ({
    name,
    shape: [length],
    type: FLOAT32_TENSOR,
    bytes: byteLength,
  }));
  const data = Object.values(vectors).flatMap((values) => [values, padding(values.byteLength)]);
  await writeAtomically(path, [ggufHeader(metadata, tensors), ...data]);
}

/** All that comes before the tensors' data, each of which must be padded to 32 bytes. */
export function ggufHeader(metadata: GgufMetadata, tensors: TensorEntry[]): Uint8Array {
  const entries = Object.entries(metadata);
  const header: Uint8Array[] = [
    Buffer.from("GGUF"),
    int32(VERSION),
    int64(tensors.length),
    int64(entries.length),
  ];
  for (const [key, value = ""] of entries) {
    const items = [value].flat();
    const [type, encode] = encoding(items);
    const list = Array.isArray(value);
    header.push(text(key), int32(list ? VALUE_TYPES.list : type));
    if (list) header.push(int32(type), int64(items.length));
    header.push(Buffer.concat(items.map(encode)));
  }
  let offset = 0;
  for (const { name, shape, type, bytes } of tensors) {
    header.push(text(name), int32(shape.length), ...shape.toReversed().map(int64));
    header.push(int32(type), int64(offset));
    offset += bytes + padding(bytes).length;
  }
  const joined = Buffer.concat(header);
  return Buffer.concat([joined, padding(joined.length)]);
}

/** Whole numbers are stored as int32, and others as float32. */
function encoding(items: Item[]): [type: number, encode: (item: Item) => Uint8Array] {
  if (typeof items[0] === "string") return [VALUE_TYPES.string, (item) => text(String(item))];
  if (typeof items[0] === "boolean")
    return [VALUE_TYPES.boolean, (item) => Buffer.of(Number(item))];
  if (items.every(Number.isInteger)) return [VALUE_TYPES.int32, (item) => int32(Number(item))];
  return [VALUE_TYPES.float32, (item) => new Uint8Array(Float32Array.of(Number(item)).buffer)];
}

function padding(length: number): Uint8Array {
  return new Uint8Array((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
}

function int32(value: number): Uint8Array {
  return new Uint8Array(Int32Array.of(value).buffer);
}

function int64(value: number): Uint8Array {
  return new Uint8Array(BigInt64Array.of(BigInt(value)).buffer);
}

function text(value: string): Uint8Array {
  const bytes = Buffer.from(value);
  return Buffer.concat([int64(bytes.length), bytes]);
}
