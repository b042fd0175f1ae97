import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { readNpy, writeNpy } from "../../src/formats/npy.js";
import { mutationsOf } from "./mutations.js";
import { scratchFolder } from "./scratch.js";

let path: string;
beforeEach(() => {
  path = join(scratchFolder(), "t.npy");
});

function encode(dtype, order, shape, data) {
  const text = `{'descr': '${dtype}', 'fortran_order': ${order}, 'shape': (${shape}), }\n`;
  const start = Buffer.from("\x93NUMPY\x01\x00\x00\x00", "latin1");
  start.writeUInt16LE(text.length, 8);
  return Buffer.concat([start, Buffer.from(text), new Uint8Array(data.buffer)]);
}

test.each([[[]], [[3]], [[0, 4]], [[2, 3, 4]]])("round trip of shape %j", async (shape) => {
  const length = shape.reduce((a, b) => a * b, 1);
  const values = Float32Array.from({ length }, (_, i) => i - 0.25);
  await writeNpy(path, shape, values);
  expect(await readNpy(path)).toEqual({ shape, values });
  expect((readFileSync(path).length - values.byteLength) % 64).toBe(0);
});

test("Fortran order comes back row-major", async () => {
  const stored = Float32Array.of(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11);
  writeFileSync(path, encode("<f4", "True", "2, 3, 2", stored));
  expect([...(await readNpy(path)).values]).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
});

test.each([
  ["<f2", [0x00, 0x3e]],
  [">f2", [0x3e, 0x00]],
  [">f4", [0x3f, 0xc0, 0, 0]],
  ["<f8", [0, 0, 0, 0, 0, 0, 0xf8, 0x3f]],
  [">f8", [0x3f, 0xf8, 0, 0, 0, 0, 0, 0]],
])("reads %s", async (dtype, bytes) => {
  writeFileSync(path, encode(dtype, "False", "1,", Uint8Array.from(bytes)));
  expect([...(await readNpy(path)).values]).toEqual([1.5]);
});

test.each([
  ["dtype |O", encode("|O", "False", "1,", new Uint8Array(8))],
  ["dtype <i8", encode("<i8", "False", "1,", new Uint8Array(8))],
  ["needs 8 bytes, but it has 4", encode("<f4", "False", "2,", new Uint8Array(4))],
  ["numpy.savez", Buffer.from("PK\x03\x04 and the rest of an archive")],
])("refuses with: %s", async (message, bytes) => {
  writeFileSync(path, bytes);
  await expect(readNpy(path)).rejects.toThrow(message);
});

test("a missing file or a folder is the caller's mistake", async () => {
  await expect(readNpy(path)).rejects.toThrow(InputError);
  await expect(readNpy(scratchFolder())).rejects.toThrow(InputError);
});

test("any file is either read consistently or refused with an InputError", async () => {
  const sizes = fc.array(fc.constantFrom(0, 1, 2, 4, 2 ** 40, "9".repeat(30)), { maxLength: 4 });
  const dtype = fc.constantFrom("<f2", ">f4", "<f8", "<f16");
  const crafted = fc
    .tuple(dtype, fc.constantFrom("True", "False"), sizes, fc.constantFrom(0, 8, 16))
    .map(([type, order, shape, bytes]) => encode(type, order, shape, new Uint8Array(bytes)));
  const valid = encode("<f4", "True", "2, 2", new Float32Array(4));
  const files = fc.oneof(mutationsOf(valid), crafted, fc.uint8Array());
  const property = fc.property(files, async (bytes) => {
    writeFileSync(path, bytes);
    await readNpy(path).then(
      ({ shape, values }) => expect(values).toHaveLength(shape.reduce((a, b) => a * b, 1)),
      (error) => expect(error).toBeInstanceOf(InputError),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});
