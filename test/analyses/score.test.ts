import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { openSafetensors, writeSafetensors } from "../../src/formats/safetensors.js";
import { loadProbe, type SavedProbe, saveProbe, score, study } from "../../src/index.js";
import { crossedPairs, fakeModel, temporaryFolder } from "./fixtures.js";

const openModel = vi.hoisted(() => vi.fn());
vi.mock("../../src/model/load.js", () => ({ openModel }));
vi.mock("../../src/model/describe.js", () => ({ describeModel: async (name) => ({ name }) }));

const texts = ["saw x urged y take y ?", "saw y urged x take y ?"];
let probe: SavedProbe;
beforeAll(async () => {
  [[probe]] = (await study(crossedPairs(), { models: [fakeModel()], layers: [2] })).probes;
});

test("a saved probe comes back exactly", async () => {
  const path = join(temporaryFolder(), "probe.safetensors");
  await saveProbe(path, probe);
  expect(await loadProbe(path)).toEqual(probe);
});

test("it labels new text, whole and token by token", async () => {
  const { prompts } = await score(probe, texts, { model: fakeModel(), byToken: true });
  expect(prompts.map(({ label }) => label)).toEqual(["pressured", "neutral"]);
  expect(prompts[0].tokens.map((token) => token.score > 0)).toEqual([
    ...[false, false, false, false, false],
    ...[true, true],
  ]);
  expect(prompts[0].tokens.at(-1)).toEqual({ text: " ?", score: prompts[0].score });
});

test("by default it loads the recorded model with the recorded settings", async () => {
  const model = fakeModel();
  openModel.mockResolvedValue(model);
  await score(probe, texts, { modelOptions: { bos: undefined, threads: 1 } });
  const settings = { bos: true, chat: false, precision: "f32", threads: 1 };
  expect(openModel).toHaveBeenCalledWith({ name: "fake" }, expect.objectContaining(settings));
  expect(model.calls.map(({ call }) => call)).toEqual(["run fake", "dispose fake"]);
});

test("it follows the weights and not the name, and refuses other text settings", async () => {
  const renamed = fakeModel({ name: "copy", identity: "fake" });
  expect((await score(probe, texts, { model: renamed })).warnings).toEqual([]);
  const retrained = fakeModel({ identity: "other" });
  await expect(score(probe, texts, { model: retrained })).rejects.toThrow(/means nothing for/);
  renamed.info.bos = false;
  await expect(score(probe, texts, { model: renamed })).rejects.toThrow(/fitted with bos true/);
});

test("a probe that records no model needs one named, and warns", async () => {
  const imported = { ...probe, model: null };
  await expect(score(imported, texts)).rejects.toThrow(/Name the model/);
  expect((await score(imported, texts, { model: fakeModel() })).warnings).toHaveLength(1);
});

test("other files, later versions and damaged probes are refused", async () => {
  const path = join(temporaryFolder(), "probe.safetensors");
  await saveProbe(path, probe);
  const file = await openSafetensors(path);
  await file.close();
  const rewritten = async (metadata, values = probe.weights) => {
    const weights = { shape: [values.length], values };
    const bias = { shape: [1], values: Float64Array.of(0) };
    await writeSafetensors(path, { weights, bias }, { ...file.metadata, ...metadata });
    return loadProbe(path);
  };
  await expect(rewritten({ format: "pt" })).rejects.toThrow(/is not a saved probe/);
  await expect(rewritten({ version: "3" })).rejects.toThrow(/version 3 .* Update residprobe/);
  const settings = file.metadata.settings.replace('"layer":2', '"layer":-2');
  await expect(rewritten({ settings })).rejects.toThrow(/"layer" is not valid/);
  await expect(rewritten({}, probe.weights.slice(1))).rejects.toThrow(/"weights" is not valid/);
});
