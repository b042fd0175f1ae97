import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadProbe } from "../../src/artifacts/probe.js";
import { loadResiduals } from "../../src/artifacts/residuals.js";
import { load } from "../support/models.js";
import { TINY, workspace } from "./support.js";

// Each test runs both settings against one result cache.
const SETTINGS = [
  [true, "--bos"],
  [false, "--no-bos"],
];

test("extract, generate and bench follow --bos and --no-bos", async () => {
  const { json, path } = workspace();
  writeFileSync(path("hello.txt"), "Hello");
  for (const [bos, flag] of SETTINGS) {
    const model = await load(TINY, { bos });
    const args = ["hello.txt", "-m", TINY, flag];
    await json("extract", ...args, "--out", "r.npy", "--overwrite");
    expect((await loadResiduals(path("r.npy"))).values).toEqual(
      (await model.extract(["Hello"])).values,
    );
    expect((await json("generate", ...args)).continuations).toEqual(
      await model.generate(["Hello"]),
    );
    expect((await json("bench", ...args)).tokens).toBe(
      model.tokenizer.encode("Hello").length + Number(bos),
    );
  }
});

test("replicate follows them, and check counts only the user's own tokens", async () => {
  const { json } = workspace();
  const lengths = [];
  for (const [bos, flag] of SETTINGS) {
    const { models } = await json("replicate", "pairs.json", "-m", TINY, "--layers", "0", flag);
    expect(models[0].info.bos).toBe(bos);
    lengths.push((await json("check", "pairs.json", "-m", TINY, flag)).lengths);
  }
  expect(lengths[0]).toEqual(lengths[1]);
});

test("study follows them, and its probe holds every later command to the same", async () => {
  const { json, probe, refusal } = workspace();
  const paths = [await probe("with", "--bos"), await probe("without", "--no-bos")];
  const [first, second] = await Promise.all(paths.map(loadProbe));
  expect(first.weights).not.toEqual(second.weights);
  for (const [index, [bos, flag]] of SETTINGS.entries()) {
    expect((await json("score", paths[index], "Hello")).model.bos).toBe(bos);
    const other = paths[1 - index];
    expect(await refusal("score", other, "Hello", flag)).toContain(`fitted with bos ${!bos}`);
    expect(await refusal("generate", "Hello", "--steer", other, flag)).toContain("fitted with bos");
    expect(await refusal("export", other, "--out", "v.gguf", flag)).toContain("fitted with bos");
  }
});
