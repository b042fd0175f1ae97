import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { openSafetensors, writeSafetensors } from "../../src/formats/safetensors.js";
import { mutationsOf } from "./mutations.js";
import { scratchFolder } from "./scratch.js";

let path: string;
beforeEach(() => {
  path = join(scratchFolder(), "t.safetensors");
});

function encode(header, data = Buffer.alloc(16)) {
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, data]);
}
const tensor = (changes = {}) => ({ dtype: "F32", shape: [2], data_offsets: [0, 8], ...changes });

test("what is written is read back, with every tensor aligned", async () => {
  const tensors = {
    odd: { shape: [3], values: Float32Array.of(9, 1, 2, 3).subarray(1) },
    wide: { shape: [1, 2], values: Float64Array.of(0.5, -4) },
    ids: { shape: [1], values: Int32Array.of(-7) },
    empty: { shape: [0, 5], values: new Float32Array() },
  };
  await writeSafetensors(path, tensors, { model: "模型" });
  const file = await openSafetensors(path);
  expect(file.metadata).toEqual({ model: "模型" });
  expect([...(await file.readFloats("odd"))]).toEqual([1, 2, 3]);
  expect([...(await file.readFloats("wide"))]).toEqual([0.5, -4]);
  expect(await file.readFloats("empty")).toHaveLength(0);
  expect(file.tensors.get("wide").offset % 8).toBe(0);
  const ids = new Int32Array(1);
  file.readSync(new Uint8Array(ids.buffer), file.tensors.get("ids").offset);
  expect(ids[0]).toBe(-7);
  await expect(file.readFloats("wid")).rejects.toThrow('Did you mean "wide"');
  await file.close();
});

test("a shape that does not fit its values is not written", async () => {
  const tensors = { a: { shape: [2], values: new Float32Array(3) } };
  await expect(writeSafetensors(path, tensors, {})).rejects.toThrow(InputError);
});

test("an unknown dtype matters only when it is asked for", async () => {
  writeFileSync(path, encode({ a: tensor(), mask: tensor({ dtype: "F4" }) }));
  const file = await openSafetensors(path);
  expect(await file.readFloats("a")).toHaveLength(2);
  await expect(file.readFloats("mask")).rejects.toThrow(/"mask".*F4/);
  await file.close();
});

test("a file that shrinks while it is open is an error, not zeros", async () => {
  writeFileSync(path, encode({ a: tensor() }));
  const file = await openSafetensors(path);
  const { offset } = file.tensors.get("a");
  truncateSync(path, offset + 4);
  await expect(file.read(new Uint8Array(8), offset)).rejects.toThrow("ends too early");
  expect(() => file.readSync(new Uint8Array(8), offset)).toThrow("ends too early");
  await file.close();
});

test.each([
  ["ends too early", Buffer.alloc(0)],
  ["at most 100 MB", Buffer.alloc(64, 255)],
  ["git lfs pull", Buffer.from("version https://git-lfs.github.com/spec/v1\n")],
  ["not a JSON object", encode([])],
  ["table of strings", encode({ __metadata__: { a: 1 } })],
  ["no valid shape", encode({ a: tensor({ shape: [-1, -2] }) })],
  ["no valid byte range", encode({ a: tensor({ data_offsets: [8, 0] }) })],
  ["past the end", encode({ a: tensor({ data_offsets: [12, 20] }) })],
  ["does not fit", encode({ a: tensor({ shape: [3] }) })],
])("refuses with: %s", async (message, bytes) => {
  writeFileSync(path, bytes);
  await expect(openSafetensors(path)).rejects.toThrow(message);
});

test("any file is either read consistently or refused with an InputError", async () => {
  const valid = encode({ __metadata__: { k: "v" }, a: tensor(), b: tensor({ dtype: "F4" }) });
  const size = fc.oneof(fc.nat(4), fc.constantFrom(8, 16, -1, 0.5, 2 ** 32, 2 ** 53 - 1));
  const entry = fc.record({
    dtype: fc.constantFrom("F64", "F32", "F16", "BF16", "BOOL", "constructor", null),
    shape: fc.oneof(fc.array(size, { maxLength: 3 }), fc.jsonValue()),
    data_offsets: fc.oneof(fc.tuple(size, size), fc.jsonValue()),
  });
  const header = fc.oneof(fc.dictionary(fc.string(), entry, { maxKeys: 1 }), fc.jsonValue());
  const files = fc.oneof(
    mutationsOf(valid),
    header.map((value) => encode(value)),
    fc.uint8Array(),
  );
  const property = fc.property(files, async (bytes) => {
    writeFileSync(path, bytes);
    const refused = (error) => expect(error).toBeInstanceOf(InputError);
    const file = await openSafetensors(path).catch((error) => void refused(error));
    for (const [name, { shape }] of file?.tensors ?? []) {
      const count = shape.reduce((a, b) => a * b, 1);
      await file.readFloats(name).then((values) => expect(values).toHaveLength(count), refused);
    }
    await file?.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
});
