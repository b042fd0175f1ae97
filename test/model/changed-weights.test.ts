import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { resultCacheUsage } from "../../src/index.js";
import { alteredModel, load, scratchFolder } from "../support/models.js";

const PROMPTS = ["Hello there", "Is it good?"];

test.each([
  ["extract", (model, task) => model.extract(PROMPTS, task)],
  ["generate", (model, task) => model.generate(PROMPTS, task)],
  ["capture", (model, task) => model.capture(PROMPTS, { ...task, cache: true, onResidual() {} })],
  ["inspect", (model, task) => model.inspect(PROMPTS, { ...task, onBlock() {} })],
])("%s stops and stores nothing when the weights are rewritten in place", async (_, work) => {
  vi.stubEnv("RESIDPROBE_RESULT_CACHE", scratchFolder());
  const folder = await alteredModel("gpt2");
  const path = join(folder, "model.safetensors");
  utimesSync(path, 1000, 1000);
  const model = await load(folder, { cache: true });
  function onProgress() {
    // The size and the modification time stay as they were.
    writeFileSync(path, readFileSync(path).fill(0, 100_000, 110_000), { flag: "r+" });
    utimesSync(path, 1000, 1000);
  }
  await expect(work(model, { onProgress })).rejects.toThrow(/changed on disk/);
  expect((await resultCacheUsage()).entries).toBe(0);
});
