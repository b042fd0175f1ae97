import { expect, onTestFinished, test, vi } from "vitest";
import { Checkpoint } from "../../src/checkpoint/checkpoint.js";
import { readArchitecture } from "../../src/checkpoint/families/index.js";
import { byteSize } from "../../src/cli/options/values.js";
import * as memoryPlan from "../../src/model/weights/memory-plan.js";
import { checkFits, memoryNeeds, planMemory } from "../../src/model/weights/memory-plan.js";
import { loadTiny } from "../support/models.js";

const limit = (text) => byteSize(text);

test.each([1, 3e6, 123_456_789])(
  "the figure for %i bytes is the least limit that works",
  (bytes) => {
    let needed = 0;
    try {
      checkFits(bytes, 5e6, limit("100MB"));
    } catch ({ message }) {
      needed = Number(/needs (\d+) MB of memory, but the limit is 100 MB/.exec(message)[1]);
    }
    checkFits(bytes, 5e6, limit(`${needed}MB`));
    expect(() => checkFits(bytes, 5e6, limit(`${needed - 1}MB`))).toThrow(`is ${needed - 1} MB`);
  },
);

test("a figure that leaves out the model is given as too low", () => {
  expect(() => checkFits(0, 900e6, limit("1GB"))).toThrow(/needs over \d+ MB.*take 900 MB/);
});

test("an output matrix of 256,000 rows is kept if it fits, and is otherwise streamed", () => {
  const gemma = readArchitecture({ model_type: "gemma2" }, "gemma");
  const sizes = {
    storedBlock: 156e6,
    packedBlock: 156e6,
    packedUnembedding: 1180e6,
    packedSlice: 1e6,
  };
  const needs = memoryNeeds(Array(100).fill({ tokens: Array(20) }), 15);
  const [roomy, tight] = [4e9, 1.2e9].map((budget) => planMemory(gemma, sizes, needs, budget));
  expect([roomy.keepsUnembedding, tight.keepsUnembedding]).toEqual([true, false]);
  expect(tight.batchSlots).toBeGreaterThan(1000);
});

test("a large tokenizer counts against the limit", () => {
  const sizes = { storedBlock: 1e6, packedBlock: 1e6, packedUnembedding: 1e8, packedSlice: 1e6 };
  const plan = (vocab_size) => () =>
    planMemory(
      readArchitecture({ model_type: "gemma2", vocab_size }, ""),
      sizes,
      memoryNeeds(),
      3e8,
    );
  expect(plan(50_000)).not.toThrow();
  expect(plan(262_144)).toThrow(/needs \d+ MB/);
});

test("when blocks must be streamed, generation spends memory on one batch first", () => {
  const gemma = readArchitecture({ model_type: "gemma2" }, "gemma");
  const sizes = { storedBlock: 5e7, packedBlock: 2e8, packedUnembedding: 1e8, packedSlice: 1e6 };
  const needs = memoryNeeds(Array(200).fill({ tokens: Array(20) }), 15);
  const [roomy, tight] = [9e9, 3e9].map((budget) => planMemory(gemma, sizes, needs, budget));
  expect(roomy).toMatchObject({ residentBlocks: 26, batchSlots: 2304 });
  expect(tight).toMatchObject({ residentBlocks: 2, batchSlots: needs.total });
});

test.each([
  [0, 0],
  [1e9, 3],
])("random weights with %d bytes to spare leave %d of the model's blocks", async (spare, left) => {
  const model = await loadTiny("llama");
  const random = model.withRandomWeights(1);
  const plan = { batchSlots: 70, residentBlocks: 3, keepsUnembedding: false, spareBytes: spare };
  const planned = vi.spyOn(memoryPlan, "planMemory").mockReturnValue(plan);
  const expected = await model.extract(["it is"]);
  await random.extract(["it is"]).finally(random.dispose);
  const loaded = vi.spyOn(Checkpoint.prototype, "readBlockNorms");
  onTestFinished(() => {
    planned.mockRestore();
    loaded.mockRestore();
  });
  expect(await model.extract(["it is"])).toEqual(expected);
  expect(loaded).toHaveBeenCalledTimes(3 - left);
});
