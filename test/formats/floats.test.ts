import { expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { toFloats } from "../../src/formats/floats.js";

function float16(bits) {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent ? sign * (1 + fraction) * 2 ** (exponent - 15) : sign * fraction * 2 ** -14;
}

test("every float16 has the value that IEEE 754 gives it", () => {
  const halves = Uint16Array.from({ length: 65536 }, (_, bits) => bits);
  const values = toFloats(new Uint8Array(halves.buffer), "F16");
  expect(halves.filter((bits) => !Object.is(values[bits], float16(bits)))).toHaveLength(0);
});

test.each([
  ["F64", Float64Array.of(1.5, -2)],
  ["F32", Float32Array.of(1.5, -2)],
  ["F16", Uint16Array.of(0x3e00, 0xc000)],
  ["BF16", Uint16Array.of(0x3fc0, 0xc000)],
])("%s is read at every alignment", (dtype, stored) => {
  for (let offset = 0; offset < 8; offset++) {
    const bytes = Buffer.alloc(32).subarray(offset, offset + stored.byteLength);
    bytes.set(new Uint8Array(stored.buffer));
    expect([...toFloats(bytes, dtype)]).toEqual([1.5, -2]);
  }
});

test("other dtypes and ragged lengths are refused", () => {
  expect(() => toFloats(new Uint8Array(4), "I32")).toThrow(InputError);
  expect(() => toFloats(new Uint8Array(5), "F32")).toThrow(InputError);
});
