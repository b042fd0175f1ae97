import { writeAtomically } from "../atomic-write.js";

// The layout and these codes are those at the top of ggml's include/gguf.h.
const VERSION = 3;
const ALIGNMENT = 32;
const INT32_VALUE = 5;
const STRING_VALUE = 8;
const FLOAT32_TENSOR = 0;

/** Writes one-dimensional float32 tensors. A number in `metadata` is stored as an int32. */
export async function writeGguf(
  path: string,
  vectors: Record<string, Float32Array>,
  metadata: Record<string, string | number>,
): Promise<void> {
  const tensors = Object.entries(vectors);
  const entries = Object.entries(metadata);
  const header: Uint8Array[] = [
    Buffer.from("GGUF"),
    int32(VERSION),
    int64(tensors.length),
    int64(entries.length),
  ];
  for (const [key, value] of entries) {
    if (typeof value === "string") header.push(text(key), int32(STRING_VALUE), text(value));
    else header.push(text(key), int32(INT32_VALUE), int32(value));
  }
  let offset = 0;
  for (const [name, { length, byteLength }] of tensors) {
    header.push(text(name), int32(1), int64(length), int32(FLOAT32_TENSOR), int64(offset));
    offset += byteLength + padding(byteLength).length;
  }
  const parts = [Buffer.concat(header), ...Object.values(vectors)];
  await writeAtomically(
    path,
    parts.flatMap((part) => [part, padding(part.byteLength)]),
  );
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
