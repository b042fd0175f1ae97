import { loadAddon } from "../../src/native/load.js";

export const { levels, Engine } = loadAddon();

/** Runs `use` on a new engine, and disposes of it. */
export async function withEngine(level, threads, use) {
  const engine = new Engine({ level, threads });
  try {
    return await use(engine);
  } finally {
    engine.dispose();
  }
}

/** Seeded values in (-1, 1), from a linear congruential generator. */
export function noise(length, seed) {
  let state = seed;
  return Float32Array.from({ length }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state / 2 ** 31;
  });
}

/** `weights` is [output, input], in float32 unless `extra` says otherwise. */
export async function packed(engine, precision, inputs, weights, extra = {}) {
  const outputs = weights.length / inputs;
  const shape = { precision, inputs, outputs };
  const matrix = { ...shape, packed: new Uint8Array(engine.packedBytes(shape)) };
  const values = new Uint8Array(weights.buffer);
  await engine.pack({ matrix, values, dtype: "F32", firstOutput: 0, outputs, ...extra });
  return matrix;
}

export async function product(engine, matrix, input) {
  const rows = input.length / matrix.inputs;
  const output = new Float32Array(rows * matrix.outputs);
  await engine.project({ input, rows, width: matrix.inputs, matrix, output });
  return output;
}

/** A small Llama-shaped block, and a step that takes one prompt of `rows` tokens through it. */
export async function smallBlock(engine, rows = 50) {
  const [width, hidden, heads, headWidth] = [24, 19, 4, 6];
  const matrix = (inputs, outputs) =>
    packed(engine, "q16", inputs, noise(inputs * outputs, outputs));
  const norm = (size = width) => ({ kind: "rms", gain: noise(size, 1), epsilon: 1e-5 });
  const settings = {
    heads,
    kvHeads: 2,
    headWidth,
    rotary: { width: 4 },
    attentionScale: 0.4,
    softCap: 2,
    window: 23,
    gated: true,
    activation: "silu",
  };
  const block = {
    settings,
    attentionNorm: norm(),
    qkv: await matrix(width, 2 * width),
    attentionOut: await matrix(width, width),
    queryNorm: norm(headWidth),
    keyNorm: norm(2 * headWidth),
    attentionOutNorm: norm(),
    mlpNorm: norm(),
    mlpOutNorm: norm(),
    mlpIn: await matrix(width, 2 * hidden),
    mlpOut: await matrix(hidden, width),
  };
  const slots = Int32Array.from({ length: rows }, (_, slot) => slot);
  const step = {
    slots,
    stream: noise(rows * width, 2),
    parents: slots.map((slot) => slot - 1),
    kvCache: new Float32Array(rows * width),
    rotations: noise(rows * 4, 3),
  };
  return { block, step };
}
