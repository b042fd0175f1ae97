import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { openSafetensors, writeSafetensors } from "../../src/formats/safetensors.js";
import { loadModel } from "../../src/model/load.js";

export const fixture = (name) =>
  fileURLToPath(new URL(`../fixtures/models/${name}`, import.meta.url));

export const TINY_MODELS = readdirSync(fixture("")).filter((name) =>
  existsSync(fixture(`${name}/expected.json`)),
);

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

export async function readTensors(path) {
  const file = await openSafetensors(path);
  const tensors = {};
  for (const [name, { shape }] of file.tensors) {
    tensors[name] = { shape, values: await file.readFloats(name) };
  }
  await file.close();
  return tensors;
}

/** What transformers computes for a tiny model. See ../fixtures/models/README.md. */
export async function reference(name) {
  const tensors = await readTensors(join(fixture(name), "expected.safetensors"));
  return {
    ...readJson(join(fixture(name), "expected.json")),
    tensor: (key) => tensors[key]?.values,
  };
}

/** A model for the length of one test, with no stored results. */
export async function load(name, options = {}) {
  const model = await loadModel(name, { cache: false, ...options });
  onTestFinished(() => model.dispose());
  return model;
}

/** A tiny model that reads plain tokens in float32, as the reference does. */
export const loadTiny = (name, options = {}) =>
  load(fixture(name), { precision: "f32", bos: false, chat: false, ...options });

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "residprobe-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A copy of a tiny model, with some of its config replaced and its tensors edited. */
export async function alteredModel(
  name,
  { config = {}, edit = undefined, folder = scratchFolder() } = {},
) {
  cpSync(fixture(name), folder, { recursive: true });
  rmSync(join(folder, "expected.safetensors"));
  const configPath = join(folder, "config.json");
  writeFileSync(configPath, JSON.stringify({ ...readJson(configPath), ...config }));
  if (edit) {
    const tensors = await readTensors(join(folder, "model.safetensors"));
    edit(tensors);
    await writeSafetensors(join(folder, "model.safetensors"), tensors);
  }
  return folder;
}

/** Each vector's distance from its reference, as a share of the reference's length. Sorted. */
export function errorsOf(actual, expected, width = expected.length) {
  if (actual.length !== expected.length)
    throw new Error(`${actual.length} values, not ${expected.length}`);
  return Float64Array.from({ length: expected.length / width }, (_, row) => {
    let distance = 0;
    let length = 0;
    for (let i = row * width; i < (row + 1) * width; i++) {
      distance += (actual[i] - expected[i]) ** 2;
      length += expected[i] ** 2;
    }
    return Math.sqrt(distance / length);
  }).sort();
}

export const worstError = (actual, expected, width = undefined) =>
  errorsOf(actual, expected, width).at(-1);

/** Every token's residuals: for each prompt, [layer, token, width]. */
export async function captureAll(model, prompts, options = {}) {
  const parts = prompts.map(() => []);
  await model.capture(prompts, {
    position: "all",
    ...options,
    onResidual: ({ prompt, values }) => parts[prompt].push(...values),
  });
  return parts.map((values) => Float32Array.from(values));
}

export const LAYOUTS = readdirSync(fixture("layouts")).map((file) => file.replace(".json", ""));

export const readLayout = (name) => readJson(fixture(`layouts/${name}.json`));

/** A copy of a tiny model with some keys of its tokenizer.json replaced, and with other files. */
export async function relaidModel({ base, tokenizer = {}, files = {} }) {
  const folder = await alteredModel(base);
  const saved = readJson(join(folder, "tokenizer.json"));
  const all = { "tokenizer.json": { ...saved, ...tokenizer }, ...files };
  for (const [name, value] of Object.entries(all)) {
    writeFileSync(join(folder, name), JSON.stringify(value));
  }
  return folder;
}
