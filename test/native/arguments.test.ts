import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Engine, levels, noise, smallBlock, withEngine } from "../support/engine.js";

const junk = fc.oneof(
  fc.constantFrom(
    undefined,
    null,
    -1,
    0,
    1,
    3,
    32,
    0.5,
    2 ** 31,
    1e300,
    Number.NaN,
    "q8",
    "gpt2",
    {},
    [],
  ),
  fc.integer({ min: -2, max: 80 }),
  fc.float32Array({ maxLength: 1500, size: "max" }),
  fc.int32Array({ min: -3, max: 60, maxLength: 60, size: "max" }),
  fc.int32Array(),
  fc.float64Array(),
  fc.uint8Array(),
);

/** Every [object, key] under `root`. */
const fieldsOf = (root) =>
  Object.entries(root).flatMap(([key, value]) => [
    [root, key],
    ...(value?.constructor === Object ? fieldsOf(value) : []),
  ]);

const dense = () => ({
  data: new Float64Array(25),
  rows: 5,
  columns: 5,
  rowStride: 5,
  columnStride: 1,
});

const CALLS = {
  forward: (block, step) => {
    const room = () => new Float32Array(step.stream.length);
    const taps = { attentionOut: room(), mlpOut: room(), residualMid: room(), heads: room() };
    const pattern = { pattern: new Float32Array(50 * 4 * 50), projected: room() };
    return [block, { ...step, ...taps, ...pattern, headScale: room(), headShift: room() }];
  },
  pack: ({ qkv: matrix }) => {
    const values = new Uint8Array(4 * 24 * 48);
    return [{ matrix, values, dtype: "F32", firstOutput: 0, outputs: 48, bias: noise(48, 1) }];
  },
  project: ({ qkv: matrix, mlpNorm: norm }, { stream: input }) => {
    const results = {
      output: new Float32Array(50 * 48),
      largest: new Int32Array(150),
      largestValues: new Float32Array(150),
    };
    return [{ input, rows: 50, width: 24, norm, matrix, activation: "silu", ...results }];
  },
  "project with picks": ({ qkv: matrix, mlpNorm: norm }, { stream: input, slots }) => {
    const picks = {
      starts: Int32Array.of(...slots, 50),
      outputs: slots.map((slot) => slot % 48),
      logProbabilities: new Float32Array(50),
      sums: new Float32Array(100),
      firstOutput: 0,
      allOutputs: 48,
    };
    return [{ input, rows: 50, width: 24, norm, matrix, softCap: 3, picks }];
  },
  addProduct: () => [dense(), dense(), dense(), 1],
};

test.each(Object.keys(CALLS))("no argument to %s aborts the process", (method) =>
  withEngine(levels[0], 2, async (engine) => {
    const outcomes = { done: 0, refused: 0 };
    const changes = fc.array(fc.tuple(fc.nat(), junk), { maxLength: 2 });
    await fc.assert(
      fc.property(changes, async (edits) => {
        const { block, step } = await smallBlock(engine);
        const values = CALLS[method](block, step);
        const fields = fieldsOf(values);
        for (const [index, value] of edits) {
          const [owner, key] = fields[index % fields.length];
          owner[key] = value;
        }
        try {
          await engine[method.split(" ")[0]](...values);
          outcomes.done++;
        } catch (error) {
          expect(edits.length).toBeGreaterThan(0);
          expect(error.message).toMatch(/must|range|expected|rotation|too short/);
          outcomes.refused++;
        }
      }),
      { seed: 3, numRuns: 500 },
    );
    expect(Math.min(outcomes.done, outcomes.refused)).toBeGreaterThan(50);
  }),
);

test("an engine needs a known level and a sane number of threads", () => {
  expect(() => new Engine({ level: "mmx", threads: 1 })).toThrow(/level must be one of/);
  expect(() => new Engine({ level: levels[0], threads: 0 })).toThrow(/threads/);
  expect(() => new Engine()).toThrow(/object/);
});

test("a cycle among the parents is refused", () =>
  withEngine(levels[0], 2, async (engine) => {
    const { block, step } = await smallBlock(engine);
    step.parents[0] = 49;
    await expect(engine.forward(block, step)).rejects.toThrow(/before its child/);
  }));

test("an engine runs one call at a time, and outlives being disposed of in mid-call", () =>
  withEngine(levels[0], 3, async (engine) => {
    const { block, step } = await smallBlock(engine, 20_000);
    const running = engine.forward(block, step);
    expect(() => engine.forward(block, step)).toThrow(/busy/);
    engine.dispose();
    await expect(running).rejects.toThrow(/cancelled/);
    expect(() => engine.forward(block, step)).toThrow(/disposed/);
  }));
