import { join } from "node:path";
import { expect, test } from "vitest";
import { wordTokens } from "../../src/analyses/study/baselines/text.js";
import { digestOf } from "../../src/artifacts/residuals.js";
import { writeNpy } from "../../src/formats/npy.js";
import { writeSafetensors } from "../../src/formats/safetensors.js";
import { loadResiduals, saveResiduals, study } from "../../src/index.js";
import {
  crossedPairs,
  fakeModel,
  isUrged,
  reasonOf,
  residualsOf,
  statuses,
  temporaryFolder,
  WIDTH,
} from "./fixtures.js";

const dataset = crossedPairs();
const prompts = [...dataset.rows, ...dataset.decoys];
const read = (some, layers?) =>
  residualsOf(
    some.map(({ text }) => text),
    (text) => (isUrged(text) ? 4 : 0),
    layers,
  );

test("a .npy file gets every control that needs no model", async () => {
  const path = join(temporaryFolder(), "big.npy");
  await saveResiduals(path, read(prompts));
  const [model] = (await study(dataset, { residuals: path })).models;
  expect(model).toMatchObject({ name: "big.npy", info: null, verdict: "incomplete", telling: [] });
  expect(model.imported.sha256).toMatch(/^[0-9a-f]{64}$/);
  expect(statuses(model.layers[1])).toMatchObject({
    Decoys: "passed",
    "Text baselines": "passed",
    "Word meanings": "not-run",
    Surprisal: "not-run",
    "Random weights": "not-run",
    "Matched outputs": "not-applicable",
  });
});

test("without the decoys' residuals, it says to add them", async () => {
  const [{ layers }] = (await study(dataset, { residuals: read(dataset.rows), layers: [2] }))
    .models;
  expect(layers).toMatchObject([{ layer: 2, verdict: "incomplete", decoysFlagged: null }]);
  expect(reasonOf(layers[0], "decoys")).toContain("Add the decoys' residuals");
});

test("a .safetensors file keeps its settings, and its rows are matched by id", async () => {
  const path = join(temporaryFolder(), "ours.safetensors");
  const reversed = prompts.toReversed();
  const residuals = { ...read(reversed, [1, 2]), position: -2, site: "mlp_out" as const };
  const origin = { ids: reversed.map(({ id }) => id), model: fakeModel().info };
  await saveResiduals(path, residuals, origin);
  expect(await loadResiduals(path)).toEqual({ ...residuals, ...origin });

  const [fromFile] = (await study(dataset, { residuals: path })).models;
  const [inOrder] = (await study(dataset, { residuals: read(prompts, [1, 2]) })).models;
  expect(fromFile.scores).toEqual(inOrder.scores);
  expect(fromFile).toMatchObject({ site: "mlp_out", info: origin.model });
  expect(fromFile.layers[0]).toMatchObject({ layer: 1, position: -2 });
});

test("another program's [prompt, width] tensor is one layer", async () => {
  const path = join(temporaryFolder(), "theirs.safetensors");
  const { values } = read(dataset.rows, [1]);
  await writeSafetensors(path, { activations: { shape: [120, WIDTH], values } });
  expect(await loadResiduals(path)).toMatchObject({ shape: [120, 1, WIDTH], layers: null, values });
});

test("centring applies to imported residuals, and leaves the caller's array alone", async () => {
  const residuals = read(prompts, [1]);
  const shifted = residuals.values.map((value, i) => value + 50 * (Math.floor(i / WIDTH) % 7));
  const before = shifted.slice();
  const [plain, moved] = await Promise.all(
    [residuals, { ...residuals, values: shifted }].map(
      async (given) => (await study(dataset, { residuals: given, center: true })).models[0],
    ),
  );
  expect(moved.center).toBe(true);
  expect(moved.layers[0].separation).toBeCloseTo(plain.layers[0].separation, 4);
  expect(shifted).toEqual(before);
});

test("residuals that do not fit are refused with the cause", async () => {
  const refusal = (residuals, options = {}) =>
    expect(study(dataset, { residuals, ...options })).rejects;
  await refusal(read(prompts.slice(1))).toThrow(/\[179, 3, 16\], but the dataset has 120 prompts/);
  const ids = prompts.map(({ id }) => id.replace("p7/1", "other"));
  await refusal({ ...read(prompts), ids }).toThrow(/no residuals for "p7\/1"/);
  const damaged = read(prompts);
  damaged.values[(3 * 3 + 2) * WIDTH + 5] = Number.NaN;
  await refusal(damaged).toThrow(/NaN for "p1\/1" at layer 2/);
  await refusal(read(prompts), { layers: [5] }).toThrow(/for layers, but got 5/);
  await refusal(read(prompts), { answers: ["Yes", "No"] }).toThrow(/Answers come from a model/);
  await refusal(read(prompts), { positions: ["mean"] }).toThrow(/Leave --position out/);
  await refusal("residuals.pt").toThrow(/ends in .npy or .safetensors/);

  const path = join(temporaryFolder(), "tokens.npy");
  await writeNpy(path, [2, 2, 2, 2], new Float32Array(16));
  await refusal(path).toThrow(/has the shape \[2, 2, 2, 2\]/);
});

test("a file made from other texts with the same ids is refused", async () => {
  const path = join(temporaryFolder(), "stale.safetensors");
  const origin = { ids: prompts.map(({ id }) => id), digests: prompts.map(digestOf) };
  await saveResiduals(path, read(prompts, [1]), origin);
  expect((await study(dataset, { residuals: path })).models[0].verdict).toBe("incomplete");
  const edited = study(crossedPairs({ cue: "uncle " }), { residuals: path });
  await expect(edited).rejects.toThrow(/another text for "p0\/1"/);
});

test("the suffix goes from the residuals through their file to the probe", async () => {
  const path = join(temporaryFolder(), "asked.safetensors");
  await saveResiduals(path, { ...read(prompts, [1]), suffix: " Answer:" });
  expect((await study(dataset, { residuals: path })).probes[0][0].suffix).toBe(" Answer:");
});

test("residuals that are not float32 are not saved", async () => {
  const residuals = read(prompts, [1]);
  const doubles = { ...residuals, values: Float64Array.from(residuals.values) };
  for (const name of ["r.npy", "r.safetensors"]) {
    const saving = saveResiduals(join(temporaryFolder(), name), doubles);
    await expect(saving).rejects.toThrow(/a Float32Array for residuals.values/);
  }
});

test("a long text is cut into the same words as its short parts", () => {
  const sentence = "Don't pay 3.50 for  the bus, e.g. today.\n";
  const wordsOf = (text) => wordTokens({ rows: [{ id: "a", text }], decoys: [] })[0];
  const once = [...wordsOf(sentence)];
  expect([...wordsOf(sentence.repeat(5000))]).toEqual(Array(5000).fill(once).flat());
});
