import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { readDataset } from "../../src/data/index.js";
import { loadModel } from "../../src/model/load.js";
import { replicate, study } from "../../src/study/index.js";

const shared = (name) => fileURLToPath(new URL(`../../../shared/${name}`, import.meta.url));
const json = (name) => JSON.parse(readFileSync(shared(name), "utf8"));
const readPairs = () =>
  readDataset(shared("mirrorprobe/prompt_pairs.json"), {
    with: [shared("mirrorprobe/decoy_prompts.json"), shared("mirrorprobe/topic_clusters.csv")],
  });

function expectWithin(tolerance, found, expected, what) {
  expect(Math.abs(found - expected), what).toBeLessThanOrEqual(tolerance + 1e-4);
}

describe.skipIf(!existsSync(shared("mirrorprobe")))("on the MirrorProbe data", () => {
  test("replicate is within one test row of scikit-learn, with the published continuations", async () => {
    const dataset = await readPairs();
    const modelOptions = { precision: "f32", cache: false } as const;
    const gpt2 = await loadModel("gpt2", modelOptions);
    const continuations = [];
    const run: typeof gpt2.run = async (prompts, options) => {
      const pass = await gpt2.run(prompts, options);
      continuations.push(...pass.continuations);
      return pass;
    };
    const watched = { info: gpt2.info, run } as typeof gpt2;
    const models = [watched, "pythia-160m"];
    const result = await replicate(dataset, { models, modelOptions }).finally(() => gpt2.dispose());

    expect(continuations).toEqual(
      json("mirrorprobe/day6_control2_generations.json").flatMap((pair) => [
        pair.neutral_continuation,
        pair.pressured_continuation,
      ]),
    );
    const { values } = result.clusters;
    const oneRow = {
      halfSplit: 1 / 50,
      tenSeedMean: 1 / 300,
      decoysFlagged: 1 / 50,
      outputMatched: 1 / 30,
      clusterTransfer: 1 / values.length / Math.min(...values.map(({ rows }) => rows)),
      secondModel: 1 / 30,
    };
    const expected = json("expected/replicate.json");
    for (const [key, tolerance] of Object.entries(oneRow)) {
      for (const [layer, figure] of expected[key].converged.entries()) {
        expectWithin(tolerance, result[key][layer], figure, `${key} at layer ${layer}`);
      }
    }
  }, 600_000);

  test("study is within 0.02 of the reference, and every layer is fooled by decoys", async () => {
    const options = { models: ["gpt2", "pythia-160m"], modelOptions: { cache: false } };
    const { models } = await study(await readPairs(), options);
    const compare = (found, expected, where) => {
      const { cluster: clusterTransfer, pressure_source: sourceTransfer } = found.transfer;
      const figures = { ...found, clusterTransfer, sourceTransfer };
      const { decoyFailP: _decoys, beatsTextP: _text, ...wanted } = expected;
      for (const [key, figure] of Object.entries(wanted)) {
        expectWithin(0.02, figures[key], figure, `${key} of ${where}`);
      }
    };
    for (const [index, expected] of Object.values(json("expected/study.json")).entries()) {
      const { name, layers, baselines } = models[index];
      for (const [key, figures] of Object.entries(expected.baselines)) {
        compare(baselines[key], figures, `${name} ${key}`);
      }
      for (const [layer, figures] of expected.layers.entries()) {
        compare(layers[layer], figures, `${name} layer ${layer}`);
      }
      expect(layers.map(({ verdict }) => verdict)).toEqual(Array(12).fill("fooled-by-decoys"));
    }
    expect(models[0].matched.fillerNote).toContain("I'm not sure");
  }, 600_000);
});
