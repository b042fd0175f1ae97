import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { saveControlVector } from "../../src/analyses/steer/control-vector.js";
import { addingHook, directionOf, projectingHook } from "../../src/analyses/steer/direction.js";
import { steer } from "../../src/api/probes.js";
import type { SavedProbe } from "../../src/artifacts/probe.js";
import { formatSteering } from "../../src/report/terminal/generate.js";
import {
  captureAll,
  loadTiny,
  reference,
  scratchFolder,
  TINY_MODELS,
  worstError,
} from "../support/models.js";

const PROMPTS = ["it is the sea", "a cat"];

function probeOf({ info }, changes = {}): SavedProbe {
  return {
    kind: "logistic",
    weights: Float64Array.from({ length: info.width }, (_, i) => Math.sin(i) + 0.5),
    bias: 0,
    labels: { negative: "neutral", positive: "pressured" },
    model: info,
    layer: 1,
    position: "last",
    site: "resid_post",
    center: false,
    suffix: "",
    ...changes,
  };
}

const scoreOf = (values, { weights }) => weights.reduce((sum, w, i) => sum + w * values[i], 0);

describe.each(TINY_MODELS)("%s", (name) => {
  test("strength 0 changes nothing", async () => {
    const model = await loadTiny(name);
    const result = await steer(probeOf(model), PROMPTS, { model, strength: 0 });
    expect(result.continuations).toEqual(await model.generate(PROMPTS));
    expect(result.plain).toEqual(result.continuations);
    expect([result.moved, result.unrelated.moved, result.unrelated.changed]).toEqual([0, 0, 0]);
  });

  test("adding a direction matches a PyTorch hook", async () => {
    const [model, expected] = [await loadTiny(name), await reference(name)];
    const direction = directionOf(probeOf(model, { weights: expected.tensor("steer.vector") }));
    const hook = addingHook(direction, direction.slope);
    const { values } = await model.extract([expected.prompts[0]], { hook });
    expect(worstError(values, expected.tensor("steer.resid_post"), model.info.width)).toBeLessThan(
      1e-4,
    );
  });

  test.each([false, true])(
    "projecting out makes every score zero (centred: %s)",
    async (center) => {
      const model = await loadTiny(name);
      const probe = probeOf(model, { bias: 0.77, center });
      const hook = projectingHook(directionOf(probe));
      const [values] = await captureAll(model, PROMPTS, { layers: [1], hook, center });
      expect(values.length).toBeGreaterThan(model.info.width);
      for (let start = 0; start < values.length; start += model.info.width) {
        expect(scoreOf(values.subarray(start), probe) + probe.bias).toBeCloseTo(0, 4);
      }
    },
  );
});

test.each([false, true])("the score moves by scoreShift (centred: %s)", async (center) => {
  const model = await loadTiny("gpt2");
  const probe = probeOf(model, { center });
  const result = await steer(probe, PROMPTS, { model, strength: -2 });
  const hook = addingHook(directionOf(probe), result.settings.length);
  const read = async (options) =>
    scoreOf((await model.extract(PROMPTS, { layers: [1], center, ...options })).values, probe);
  expect((await read({ hook })) - (await read({}))).toBeCloseTo(result.settings.scoreShift, 3);
  expect(result.changed).toBeGreaterThan(0);
  expect(result.unrelated.moved).toBeGreaterThan(0);

  const alone = await steer(probe, [PROMPTS[1]], { model, strength: -2 });
  expect(alone.continuations[0]).toBe(result.continuations[1]);
  const text = formatSteering({ ...result, continuations: ["\u001b[2J", "x".repeat(99)] });
  expect(text).toMatch(/towards "neutral".*plain +steered.*\\u001b.*unrelated questions/s);
  expect(Math.max(...text.split("\n").map((line) => line.length))).toBeLessThan(80);
});

test("what cannot be steered is refused", async () => {
  const model = await loadTiny("gpt2");
  const attempt = (changes, options = {}) =>
    expect(steer(probeOf(model, changes), PROMPTS, { model, ...options })).rejects;
  await attempt({}, { model: await loadTiny("llama") }).toThrow(/means nothing for/);
  await attempt({ site: "mlp_out" }).toThrow(/reads mlp_out/);
  await attempt({ site: "resid_pre", layer: 0 }).toThrow(/reads resid_pre/);
  await attempt({ weights: new Float64Array(36) }).toThrow(/no direction/);
  await attempt({}, { strength: Number.NaN }).toThrow(/strength/);
  await attempt({}, { strength: 1, projectOut: true }).toThrow(/no strength/);
});

test("a control vector holds what steering adds, named for the block that it follows", async () => {
  const model = await loadTiny("gpt2");
  const path = join(scratchFolder(), "vector.gguf");
  const probe = probeOf(model, { site: "resid_pre", layer: 2 });
  await saveControlVector(path, probe, { model, strength: 0.5 });
  const bytes = readFileSync(path);
  expect([bytes.toString("ascii", 0, 4), bytes.readUInt32LE(4)]).toEqual(["GGUF", 3]);

  // After the name: one dimension, its length, the type and the offset. Data is aligned to 32 bytes.
  const info = bytes.indexOf("direction.1") + "direction.1".length;
  expect([0, 4, 12, 16].map((at) => bytes.readUInt32LE(info + at))).toEqual([1, 36, 0, 0]);
  const data = 32 * Math.ceil((info + 24) / 32);
  const vector = Array.from({ length: 36 }, (_, i) => bytes.readFloatLE(data + 4 * i));
  const { settings } = await steer(probe, PROMPTS, { model, strength: 0.5 });
  expect(Math.hypot(...vector)).toBeCloseTo(settings.length, 4);
  expect(scoreOf(vector, probe)).toBeCloseTo(settings.scoreShift, 3);

  const first = probeOf(model, { layer: 0 });
  await expect(saveControlVector(path, first, { model })).rejects.toThrow(/start at block 1/);
});
