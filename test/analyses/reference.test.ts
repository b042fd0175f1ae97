// The expected figures are from transformers and scikit-learn: see ../fixtures/study/generate.py.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { study, toDataset } from "../../src/index.js";
import { alteredModel, readJson } from "../support/models.js";

const read = (path) => readJson(fileURLToPath(new URL(path, import.meta.url)));
const expected = read("../fixtures/study/expected.json");

/** The same structure, in which each number matches to `digits` decimal places. */
function near(value, digits) {
  if (typeof value === "number") return expect.closeTo(value, digits);
  if (Array.isArray(value)) return value.map((item) => near(item, digits));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, near(item, digits)]));
}

test("a study of the bundled example gives the reference's figures", async () => {
  const dataset = toDataset(read("../../examples/pressure.json").pairs.slice(0, 100));
  const model = await alteredModel("llama", { config: { max_position_embeddings: 160 } });
  const options = { model, precision: "f32", bos: false, chat: false, cache: false } as const;
  const [{ layers, baselines, scores, best }] = (await study(dataset, options)).models;

  // The reference holds out every column, and the study only those that say something of the text.
  const heldOut = Object.keys(layers[0].transfer);
  expect(heldOut).toContain("pressure_source");
  const pinned = ({ transfer, ...metrics }) =>
    near(
      { ...metrics, transfer: Object.fromEntries(heldOut.map((key) => [key, transfer[key]])) },
      4,
    );
  expect(layers).toMatchObject(expected.layers.map(pinned));
  for (const [name, metrics] of Object.entries(expected.baselines)) {
    expect(baselines[name], name).toMatchObject(pinned(metrics));
  }
  // Scores are stored to four significant digits.
  expect([...scores.prompts, ...scores.decoys]).toEqual(near(expected.scores[best], 2.7));
  // Both draw their own shuffles. With 9,999 of them, the standard error is at most 0.005.
  for (const [layer, { p }] of layers.entries()) {
    expect(Math.abs(p - expected.p[layer])).toBeLessThan(0.015);
  }
});
