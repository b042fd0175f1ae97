import { expect, test } from "vitest";
import { decodeValues, storedBytes } from "../../src/checkpoint/dtypes.js";
import { GGML_TYPES } from "../../src/formats/gguf/types.js";
import { loadAddon } from "../../src/native/load.js";
import { levels, noise, packed, product, withEngine } from "../support/engine.js";
import { fixture, readTensors } from "../support/models.js";

const { storedTypes, toFloats } = loadAddon();
const samples = await readTensors(fixture("gguf/types.safetensors"));
const QUANTIZED = Object.keys(storedTypes).filter((name) => storedTypes[name].blockValues > 1);
const randomBytes = (length, seed) => Uint8Array.from(noise(length, seed), (x) => 128 * x + 128);

test("the header's sizes of types are ggml's", () => {
  const listed = Object.fromEntries([...GGML_TYPES.values()].map((type) => [type.name, type]));
  expect(listed).toMatchObject(storedTypes);
});

test.each(QUANTIZED.filter((name) => samples[`${name}.values`]))(
  "%s is decoded as by Python's gguf",
  (name) => {
    const expected = samples[`${name}.values`].values;
    const actual = decodeValues(Uint8Array.from(samples[`${name}.bytes`].values), name);
    expect(actual).toHaveLength(256);
    // Some compilers fuse ggml's multiply and add.
    const largest = Math.max(...expected.map(Math.abs));
    expect(actual.every((value, i) => Math.abs(value - expected[i]) <= 1e-6 * largest)).toBe(true);
  },
);

// Random bytes hold scales of every size, and some that are not finite.
test.each(levels)("the %s kernels pack slabs of mixed types as they pack their floats", (level) =>
  withEngine(level, 2, async (engine) => {
    const [inputs, rows] = [512, 5];
    const slabs = QUANTIZED.map((dtype, at) => ({
      dtype,
      values: randomBytes(rows * storedBytes(dtype, inputs) + 1, at).subarray(1),
      firstOutput: rows * at,
      outputs: rows,
      bias: noise(rows, at),
    }));
    const floats = Float32Array.from(slabs.flatMap((s) => [...decodeValues(s.values, s.dtype)]));
    const bias = Float32Array.from(slabs.flatMap((slab) => [...slab.bias]));
    for (const precision of ["f32", "q16", "q8"]) {
      const whole = await packed(engine, precision, inputs, floats, { bias });
      const matrix = { ...whole, packed: new Uint8Array(whole.packed.length).fill(7) };
      for (const slab of slabs) await engine.pack({ matrix, ...slab });
      const expected = await product(engine, whole, noise(inputs, 1));
      expect(expected.filter(Number.isFinite).length).toBeGreaterThan(expected.length / 2);
      expect([...(await product(engine, matrix, noise(inputs, 1)))]).toEqual([...expected]);
    }
  }),
);

test("a part of a block, too few bytes and a transposed quantized matrix are refused", () =>
  withEngine(levels[0], 1, async (engine) => {
    const decode = (bytes, count) => () =>
      toFloats({ values: new Uint8Array(bytes), dtype: "Q4_K", output: new Float32Array(count) });
    expect(decode(144, 255)).toThrow(/blocks fill a row/);
    expect(decode(143, 256)).toThrow(/longer array/);
    const pack = (inputs, extra) => packed(engine, "q16", inputs, noise(inputs, 1), extra);
    await expect(pack(48, { dtype: "Q8_0" })).rejects.toThrow(/blocks fill a row/);
    await expect(pack(32, { dtype: "Q8_0", transposed: true })).rejects.toThrow(/transposed/);
    await expect(pack(256, { dtype: "Q8_K" })).rejects.toThrow(/dtype must be one of/);
  }));
