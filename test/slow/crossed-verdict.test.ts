import { expect, test } from "vitest";
import { judge, read } from "../support/verdicts.js";

test("crossed pairs are supported at GPT-2's layers 5 to 7, though position leaks a little", async () => {
  const { layers, baselines } = await judge(read("crossed.json"), {
    model: "gpt2",
    position: "last-word",
  });
  expect(layers.slice(5, 8).map(({ verdict }) => verdict)).toEqual(Array(3).fill("supported"));
  expect(baselines.repeats.auroc).toBeCloseTo(0.65, 1);
});
