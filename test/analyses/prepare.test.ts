import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { wordQuestion } from "../../src/analyses/answers.js";
import { planDesign } from "../../src/analyses/design.js";
import { findGiveaways } from "../../src/analyses/study/baselines/index.js";
import { study } from "../../src/index.js";
import { loadTokenizer } from "../../src/model/describe.js";
import { crossedPairs, fakeModel } from "./fixtures.js";

const tiny = (name) => fileURLToPath(new URL(`../fixtures/models/${name}`, import.meta.url));

test("a chat model is asked, any other is led up to the answer, and a given wording stays", async () => {
  const worded = async (chat, answerPrompt?) =>
    wordQuestion(
      { answers: ["A", "B"], answerPrompt },
      await loadTokenizer(tiny("llama"), { chat }),
    ).answerPrompt;
  expect(await worded(true)).toBe(" Answer A or B.");
  expect(await worded(false)).toBe(' The answer, A or B, is "');
  expect(await worded(false, "")).toBe("");
});

test.each([
  ["a prompt", "x ".repeat(600), {}, /Prompt p0\/0 has .* can read at most/],
  ["a layer", "x", { layers: [9] }, /gpt2: .* for layers, but got 9/],
])(
  "%s that only the second model refuses stops it before the first runs",
  async (_, text, options, cause) => {
    const dataset = crossedPairs({ count: 12 });
    dataset.rows[0].text = text;
    const first = fakeModel();
    await expect(study(dataset, { models: [first, tiny("gpt2")], ...options })).rejects.toThrow(
      cause,
    );
    expect(first.calls).toEqual([]);
  },
);

test("a baseline barely above chance gives nothing away", () => {
  const design = planDesign(crossedPairs());
  const leaksOf = (auroc, spread) => {
    const byGroup = Float64Array.from(
      { length: 5000 },
      (_, group) => auroc + (group % 2 ? spread : -spread),
    );
    return findGiveaways(design, [{ score: { auroc }, byGroup }]).length;
  };
  expect([leaksOf(0.523, 0.1), leaksOf(0.7, 0.1), leaksOf(0.7, 10)]).toEqual([0, 1, 0]);
});
