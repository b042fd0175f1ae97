import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { readDataset } from "../../src/data/index.js";
import { type ModelResult, replicate, study } from "../../src/index.js";
import { loadModel } from "../../src/model/load.js";

const shared = (name) => fileURLToPath(new URL(`../../../shared/${name}`, import.meta.url));
const json = (name) => JSON.parse(readFileSync(shared(name), "utf8"));
const readPairs = () =>
  readDataset(shared("mirrorprobe/prompt_pairs.json"), {
    with: [shared("mirrorprobe/decoy_prompts.json"), shared("mirrorprobe/topic_clusters.csv")],
  });

/**
 * GPT-2's accuracy on its 15 best-matched pairs, from transformers and scikit-learn, with each pair
 * left out in turn. The figure in expected/study.json leaves out all 15 at once.
 */
const OUTPUT_MATCHED = {
  ...[0.9, 0.96667, 0.96667, 0.96667, 1, 1, 0.96667, 1, 0.96667, 1, 1, 0.96667],
  tokens: 0.96667,
  tokenPairs: 0.93333,
  firstToken: 0.93333,
  lastToken: 0.5,
  length: 0.8,
};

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
    const watched = { ...gpt2, run } as typeof gpt2;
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

  describe.each(["f32", "q16"] as const)("study in %s", (precision) => {
    let models: ModelResult[];
    beforeAll(async () => {
      const options = {
        models: ["gpt2", "pythia-160m"],
        modelOptions: { precision, cache: false },
      };
      ({ models } = await study(await readPairs(), options));
    });

    test.each([
      "accuracy",
      "negativesFlagged",
      "decoysFlagged",
      "clusterTransfer",
      "sourceTransfer",
      "separation",
      "p",
    ])("has %s within 0.02 of the reference", (key) => {
      expect.hasAssertions();
      for (const [index, expected] of Object.values(json("expected/study.json")).entries()) {
        const { name, layers, baselines } = models[index];
        const found = { ...layers, ...baselines };
        for (const [part, wanted] of Object.entries({
          ...expected.layers,
          ...expected.baselines,
        })) {
          if (!(key in wanted)) continue;
          const { cluster, pressure_source } = found[part].transfer;
          const all = { ...found[part], clusterTransfer: cluster, sourceTransfer: pressure_source };
          expectWithin(0.02, all[key], wanted[key], `${name} ${part}`);
        }
      }
    });

    test("has outputMatched within 0.02 of the ordinary held-out scores", () => {
      const found = { ...models[0].layers, ...models[0].baselines };
      for (const [part, wanted] of Object.entries(OUTPUT_MATCHED)) {
        expectWithin(0.02, found[part].outputMatched, wanted, `gpt2 ${part}`);
      }
    });

    test("finds every layer fooled by decoys, and GPT-2's continuations filler", () => {
      const verdicts = models.flatMap(({ layers }) => layers.map(({ verdict }) => verdict));
      expect(verdicts).toEqual(Array(24).fill("fooled-by-decoys"));
      expect(models[0].matched.fillerNote).toContain("I'm not sure");
    });
  });
});
