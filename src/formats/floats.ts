// Float arrays as files store them: their shapes and their dtypes.
import { invalid } from "../errors.js";

/** Bytes per value of the float types that are read, by their safetensors names. */
const FLOAT_BYTES = new Map([
  ["F64", 8],
  ["F32", 4],
  ["F16", 2],
  ["BF16", 2],
]);

/** NumPy's own limit. */
const MAX_DIMENSIONS = 64;

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function isShape(value: unknown): value is number[] {
  return Array.isArray(value) && value.length <= MAX_DIMENSIONS && value.every(isCount);
}

export function countValues(shape: readonly number[]): number {
  return shape.reduce((count, size) => count * size, 1);
}

/** Refuses to write `length` values under a shape that holds another number of them. */
export function checkShape(name: string, shape: readonly number[], length: number): void {
  if (isShape(shape) && countValues(shape) === length) return;
  throw invalid(`the shape of ${name}`, `sizes that multiply to ${length}`, shape);
}

/** Whether `toFloats` reads this dtype. */
export function isFloatType(dtype: string): boolean {
  return FLOAT_BYTES.has(dtype);
}

/**
 * Little-endian values as float32. `bytes` may start at any address.
 * Aligned F32 input is not copied: the result is then a view of `bytes`.
 */
export function toFloats(bytes: Uint8Array, dtype: string): Float32Array {
  const size = FLOAT_BYTES.get(dtype);
  if (size === undefined) throw invalid("dtype", "F64, F32, F16 or BF16", dtype);
  if (bytes.length % size !== 0) {
    throw invalid(`the length of ${dtype} data`, `a multiple of ${size} bytes`, bytes.length);
  }
  const count = bytes.length / size;
  const { buffer, byteOffset } = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
  if (dtype === "F32") return new Float32Array(buffer, byteOffset, count);
  if (dtype === "F64") return new Float32Array(new Float64Array(buffer, byteOffset, count));
  if (dtype === "F16") return new Float32Array(new Float16Array(buffer, byteOffset, count));
  return widenBfloat16(new Uint16Array(buffer, byteOffset, count));
}

/** A bfloat16 is the upper half of a float32. */
function widenBfloat16(halves: Uint16Array): Float32Array {
  const bits = new Int32Array(halves.length);
  for (let i = 0; i < halves.length; i++) bits[i] = halves[i] << 16;
  return new Float32Array(bits.buffer);
}
