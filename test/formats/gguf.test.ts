import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { readBytes } from "../../src/formats/binary-file.js";
import { openGguf } from "../../src/formats/gguf/open.js";
import { readGgufStart } from "../../src/formats/gguf/start.js";
import { writeGguf } from "../../src/formats/gguf/write.js";
import { ggufBytes, start, text, uint32, uint64 } from "./gguf-bytes.js";
import { mutationsOf } from "./mutations.js";
import { scratchFolder } from "./scratch.js";

const GAINS = { name: "gains", shape: [3], data: Buffer.alloc(12, 1) };
const MATRIX = { name: "matrix", shape: [16, 64], type: 8, data: Buffer.alloc(32 * 34, 2) };
const METADATA = { words: ["\uFEFFa", "", "模型"], scores: [0.5, -2], count: -7, on: true };
const VALID = ggufBytes(METADATA, [GAINS, MATRIX]);

function save(contents, folder = scratchFolder()) {
  return contents.map((bytes, at) => {
    writeFileSync(join(folder, `blob${at}`), bytes);
    return join(folder, `blob${at}`);
  });
}

const part = (number, tensors, more = {}) =>
  ggufBytes({ "split.no": number, "split.count": 2, "split.tensors.count": 2, ...more }, tensors);
const withKey = (...bytes) => Buffer.concat([start(0, 1), text("key"), ...bytes]);

test("reads metadata, and finds each tensor's bytes", async () => {
  const gguf = await openGguf(save([VALID]));
  const matrix = gguf.tensors.get("matrix");
  expect(matrix).toMatchObject({ shape: [16, 64], type: { name: "Q8_0", code: 8 } });
  expect(await readBytes(matrix.file, matrix.offset, matrix.bytes)).toEqual(MATRIX.data);
  await gguf.close();
  expect({ ...gguf.metadata }).toEqual(METADATA);
  expect(gguf.quantization).toBe("Q8_0");
});

test("reads a header of several megabytes", async () => {
  const words = Array.from({ length: 3000 }, (_, id) => String(id).padEnd(1001, "x"));
  const gguf = await openGguf(save([ggufBytes({ words, last: 5 })]));
  await gguf.close();
  expect({ ...gguf.metadata }).toEqual({ words, last: 5 });
});

test("joins parts in any order", async () => {
  const paths = save([part(1, [MATRIX]), part(0, [GAINS], { "general.file_type": 15 })]);
  const gguf = await openGguf(paths);
  await gguf.close();
  expect(gguf.quantization).toBe("Q4_K_M");
  expect(gguf.tensors.get("matrix").file.path).toBe(paths[0]);
  expect(gguf.tensors.get("gains").file.path).toBe(paths[1]);
});

test("knows a file by its first bytes", async () => {
  const [model, other, vector] = save([VALID, "GGU", ""]);
  await writeGguf(vector, {}, { "general.architecture": "controlvector" });
  const kinds = [model, other, vector, `${model}.gguf`, scratchFolder()].map(readGgufStart);
  expect(kinds).toEqual([{}, undefined, { architecture: "controlvector" }, undefined, undefined]);
});

test.each([
  ["it is empty", ""],
  ['starts with "<!DOCTYPE html>"', "<!DOCTYPE html>"],
  ["Git LFS pointer", "version https://git-lfs.github.com/spec/v1"],
  ["version 1 of GGUF", start(0, 0, 1)],
  ["big-endian", start(0, 0, 3 << 24)],
  ["claims 9999999 tensors", start(9_999_999, 0)],
  ["keys, and the limit", start(0, 2n ** 64n - 1n)],
  ["before the name of tensor 1 does", start(5, 0)],
  ['before key "words" does', VALID.subarray(0, 60)],
  ['before tensor "matrix" does', VALID.subarray(0, -1)],
  ["bytes of text", withKey(uint32(8), uint64(2 ** 40))],
  ["items, and the limit", withKey(uint32(9), uint32(0), uint64(2 ** 32))],
  ["list of lists", withKey(uint32(9), uint32(9), uint64(1e6))],
  ["unknown type 13", withKey(uint32(13))],
  ["power of two", ggufBytes({ "general.alignment": 0 })],
  ["listed twice", ggufBytes({}, [GAINS, GAINS])],
  ["overlaps", ggufBytes({}, [MATRIX, { ...GAINS, offset: 32 }])],
  ["not aligned", ggufBytes({}, [{ ...GAINS, offset: 4 }])],
  ["has type 31", ggufBytes({}, [{ ...GAINS, type: 31 }])],
  ["rows of 3 values", ggufBytes({}, [{ ...GAINS, type: 2 }])],
  ["5 dimensions", ggufBytes({}, [{ ...GAINS, shape: [1, 1, 1, 1, 3] }])],
  ["cut short", ggufBytes({}, [{ ...GAINS, shape: [2 ** 30, 2 ** 30, 2 ** 30] }])],
  ["part 2 of 2", part(1, [GAINS])],
  ["part 1 of 2", part(0, [GAINS]), part(0, [MATRIX])],
  ['two have tensor "gains"', part(0, [GAINS]), part(1, [GAINS])],
  ["1 tensors of 2", part(0, [GAINS]), part(1, [])],
])("refused with: %s", async (cause, ...contents) => {
  const opening = openGguf(save(contents));
  await expect(opening).rejects.toThrow(InputError);
  await expect(opening).rejects.toThrow(cause);
});

test("a mutated file is refused, or has its tensors inside it", async () => {
  const folder = scratchFolder();
  const small = ggufBytes({ ...METADATA, "general.alignment": 32, "split.count": 1 }, [
    GAINS,
    { ...MATRIX, shape: [1, 32], data: Buffer.alloc(34) },
  ]);
  const holds = fc.asyncProperty(mutationsOf(small), async (bytes) => {
    const gguf = await openGguf(save([bytes], folder)).catch((error) => {
      expect(error).toBeInstanceOf(InputError);
    });
    if (!gguf) return;
    await gguf.close();
    expect(Object.values(gguf.metadata)).not.toContain(undefined);
    for (const tensor of gguf.tensors.values()) {
      expect(tensor.offset + tensor.bytes).toBeLessThanOrEqual(bytes.length);
    }
  });
  await fc.assert(holds, { numRuns: 1000 });
});
