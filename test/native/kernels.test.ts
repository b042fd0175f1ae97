import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toFloats } from "../../src/formats/floats.js";
import { levels, noise, packed, product, smallBlock, withEngine } from "../support/engine.js";

const ROW_KINDS = {
  noise: (value) => value,
  zeros: () => 0,
  outlier: (value, i) => (i === 3 ? 3000 : value),
  // Equal sizes everywhere give the largest integer norm, and so the largest sums.
  flat: () => 1,
  alternating: (_, i) => (i % 2 ? 1 : -1),
  huge: (value) => value * 1e15,
  tiny: (value) => value * 1e-15,
};

const rowKinds = (maxLength) =>
  fc.array(fc.constantFrom(...Object.keys(ROW_KINDS)), { minLength: 1, maxLength, size: "max" });
const problems = fc.record({
  inputs: fc.oneof(fc.integer({ min: 1, max: 200 }), fc.constantFrom(768, 3072)),
  weightKinds: rowKinds(70),
  inputKinds: rowKinds(30),
  threads: fc.integer({ min: 1, max: 5 }),
  seed: fc.integer(),
});

const rowsOf = (kinds, width, seed) =>
  noise(kinds.length * width, seed).map((value, at) =>
    ROW_KINDS[kinds[Math.floor(at / width)]](value, at % width),
  );

const multiply = (level, precision, { inputs, weightKinds, inputKinds, threads, seed }) =>
  withEngine(level, threads, async (engine) => {
    const matrix = await packed(engine, precision, inputs, rowsOf(weightKinds, inputs, seed));
    return product(engine, matrix, rowsOf(inputKinds, inputs, seed + 1));
  });

/** The largest error, as a share of the product of the two rows' norms. */
function worstProductError(output, { inputs, weightKinds, inputKinds, seed }) {
  const weights = rowsOf(weightKinds, inputs, seed);
  const input = rowsOf(inputKinds, inputs, seed + 1);
  return output.reduce((worst, actual, at) => {
    const x = Math.floor(at / weightKinds.length) * inputs;
    const w = (at % weightKinds.length) * inputs;
    let [dot, xx, ww] = [0, 0, 0];
    for (let k = 0; k < inputs; k++) {
      dot += input[x + k] * weights[w + k];
      xx += input[x + k] ** 2;
      ww += weights[w + k] ** 2;
    }
    return Math.max(worst, Math.abs(actual - dot) / (Math.sqrt(xx * ww) || Number.MIN_VALUE));
  }, 0);
}

describe.each(levels)("the %s kernels", (level) => {
  const settings = { seed: 7, numRuns: 20 };

  // Rounding moves a row by at most sqrt(inputs) / 2 of its 46,000 units: 6e-4 for each of the two.
  // Eight bits move a block of 32 by at most sqrt(32) / 254 of its norm.
  test.each([
    ["f32", 1e-5],
    ["q16", 1.3e-3],
    ["q8", 2.4e-2],
  ])("%s products of any shape are within their bound", (precision, bound) =>
    fc.assert(
      fc.property(problems, async (problem) => {
        const output = await multiply(level, precision, problem);
        expect(worstProductError(output, problem)).toBeLessThan(bound);
      }),
      settings,
    ),
  );

  // SSE2 cannot fuse a multiply and an add, so its scales are the portable path's only where the
  // squares in a norm are exact.
  const exactKinds = (kinds) =>
    kinds.map((kind) => (kind === "zeros" || kind === "flat" ? kind : "alternating"));
  test.each(["q16", "q8"])("%s sums equal the portable path's on one thread", (precision) =>
    fc.assert(
      fc.property(problems, async (problem) => {
        if (level === "sse2") {
          problem.weightKinds = exactKinds(problem.weightKinds);
          problem.inputKinds = exactKinds(problem.inputKinds);
        }
        const expected = await multiply("portable", precision, { ...problem, threads: 1 });
        expect(await multiply(level, precision, problem)).toEqual(expected);
      }),
      settings,
    ),
  );

  test("the widest rows do not overflow", async () => {
    const problem = {
      inputs: 131072,
      weightKinds: ["flat"],
      inputKinds: ["flat"],
      threads: 1,
      seed: 0,
    };
    for (const precision of ["q16", "q8"]) {
      expect((await multiply(level, precision, problem))[0] / 131072).toBeCloseTo(1, 1);
    }
  });

  test.skipIf(level === "sse2")(
    "a whole block equals the portable path's, bit for bit",
    async () => {
      const forward = async (engine) => {
        const { block, step } = await smallBlock(engine, 300);
        await engine.forward(block, step);
        return step.stream;
      };
      expect(await withEngine(level, 4, forward)).toEqual(await withEngine("portable", 1, forward));
    },
  );

  test("a NaN or an infinity in either row reaches the output", () =>
    withEngine(level, 1, async (engine) => {
      for (const precision of ["q16", "q8", "f32"]) {
        for (const bad of [Number.NaN, Number.POSITIVE_INFINITY]) {
          const [good, spoilt] = [noise(40, 1), noise(40, 2).with(17, bad)];
          const fromInput = await product(
            engine,
            await packed(engine, precision, 40, good),
            spoilt,
          );
          const fromWeights = await product(
            engine,
            await packed(engine, precision, 40, spoilt),
            good,
          );
          expect([...fromInput, ...fromWeights].filter(Number.isFinite)).toEqual([]);
        }
      }
    }));

  test.each(["F16", "BF16"])("every %s value is read exactly", (dtype) =>
    withEngine(level, 2, async (engine) => {
      const halves = Uint16Array.from({ length: 65536 }, (_, bits) => bits);
      const matrix = await packed(engine, "f32", 1, halves, { dtype });
      const expected = toFloats(new Uint8Array(halves.buffer), dtype);
      const actual = await product(engine, matrix, Float32Array.of(1));
      expect(actual.findIndex((value, at) => !Object.is(value, expected[at] + 0))).toBe(-1);
    }),
  );

  test("the three largest values are found in order, the earliest of equals first", () =>
    withEngine(level, 1, async (engine) => {
      const input = Float32Array.of(1, 5, 2, 5, 4, 9, 8, 7, 6, 5, 1, 2, Number.NaN, 3, 4);
      const largest = new Int32Array(9);
      await engine.project({ input, rows: 3, width: 5, activation: "silu", largest });
      expect([...largest]).toEqual([1, 3, 4, 0, 1, 2, -1, -1, -1]);
    }));

  test("picked log-probabilities are those of the whole log-softmax", () =>
    withEngine(level, 3, async (engine) => {
      const [rows, width, vocabulary] = [250, 9, 601];
      const matrix = await packed(engine, "q16", width, noise(width * vocabulary, 1));
      const request = { input: noise(rows * width, 2).map((x) => 20 * x), rows, width, matrix };
      const output = new Float32Array(rows * vocabulary);
      await engine.project({ ...request, logSoftmax: true, output });
      const picks = {
        starts: Int32Array.from({ length: rows + 1 }, (_, row) => 3 * row),
        outputs: Int32Array.from({ length: 3 * rows }, (_, pick) => (7 * pick) % vocabulary),
        logProbabilities: new Float32Array(3 * rows),
        sums: new Float32Array(2 * rows * 3),
        firstOutput: 0,
        allOutputs: vocabulary,
      };
      await engine.project({ ...request, picks });
      const errors = picks.logProbabilities.map((value, pick) =>
        Math.abs(value - output[Math.floor(pick / 3) * vocabulary + picks.outputs[pick]]),
      );
      expect(Math.max(...errors)).toBeLessThan(1e-4);
    }));

  test.each([0.5, 50, 1e6])("a soft cap of %f is accurate at every size", (softCap) =>
    withEngine(level, 1, async (engine) => {
      const input = Float32Array.from(
        { length: 401 },
        (_, i) => (i % 2 ? -1 : 1) * 1.1 ** (i - 200),
      );
      const output = new Float32Array(input.length);
      await engine.project({ input, rows: 1, width: input.length, softCap, output });
      const errors = output.map((y, i) =>
        Math.abs(y / softCap / Math.tanh(input[i] / softCap) - 1),
      );
      expect(Math.max(...errors)).toBeLessThan(1e-6);
    }),
  );

  /** By its series, in float64. */
  const erf = (x) => {
    let sum = 0;
    for (let n = 0, term = x; n < 200; n++, term *= (2 * x * x) / (2 * n + 1)) sum += term;
    return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
  };
  test.each([
    [
      "gelu-tanh",
      (x) => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3))),
    ],
    ["gelu-erf", (x) => 0.5 * x * (1 + erf(x / Math.SQRT2))],
    ["silu", (x) => x / (1 + Math.exp(-x))],
  ])("%s is within 1e-6 of its formula, and right far out", (activation, formula) =>
    withEngine(level, 1, async (engine) => {
      const input = Float32Array.from({ length: 12001 }, (_, i) => i / 1000 - 6);
      const output = new Float32Array(input.length);
      await engine.project({ input, rows: 1, width: input.length, activation, output });
      const errors = Array.from(input, (x, i) => Math.abs(output[i] - formula(x)));
      expect(Math.max(...errors)).toBeLessThan(1e-6);

      await engine.project({
        input: Float32Array.of(-1e4, 1e4),
        rows: 1,
        width: 2,
        activation,
        output,
      });
      expect(output[0]).toBeCloseTo(0, 12);
      expect(output[1]).toBe(1e4);
    }),
  );

  test("float64 products of any shape and stride", () => {
    const size = fc.oneof(fc.integer({ min: 0, max: 30 }), fc.integer({ min: 185, max: 210 }));
    const matrixOf = (rows, columns, isTransposed) => ({
      data: Float64Array.from(noise((rows + 1) * (columns + 1), rows), (value) =>
        Math.round(9 * value),
      ),
      rows,
      columns,
      rowStride: isTransposed ? 1 : columns + 1,
      columnStride: isTransposed ? rows + 1 : 1,
    });
    const cell = (m, row, column) => row * m.rowStride + column * m.columnStride;
    const check = (rows, depth, columns, flipLeft, flipRight) =>
      withEngine(level, 3, (engine) => {
        const [left, right] = [
          matrixOf(rows, depth, flipLeft),
          matrixOf(depth, columns, flipRight),
        ];
        const sum = matrixOf(rows, columns, false);
        const expected = sum.data.slice();
        for (let i = 0; i < rows; i++) {
          for (let j = 0; j < columns; j++) {
            for (let k = 0; k < depth; k++) {
              expected[cell(sum, i, j)] -=
                2 * left.data[cell(left, i, k)] * right.data[cell(right, k, j)];
            }
          }
        }
        engine.addProduct(sum, left, right, -2);
        expect(sum.data.findIndex((value, at) => value !== expected[at])).toBe(-1);
      });
    return fc.assert(fc.property(size, size, size, fc.boolean(), fc.boolean(), check), settings);
  });
});
