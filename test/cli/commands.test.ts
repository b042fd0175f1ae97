import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadResiduals } from "../../src/artifacts/residuals.js";
import { fixture, load } from "../support/models.js";
import { PAIRS, TINY, workspace } from "./support.js";

const PROMPTS = ["Hello", "Is it good?"];

test("study takes several models, positions and joined files before its operand", async () => {
  const { run, path } = workspace();
  writeFileSync(
    path("decoys.csv"),
    `id,decoy\n${PAIRS.map(({ id }) => `${id},All see. Is the ${id} good?`).join("\n")}`,
  );
  const { code, stdout, stderr } = await run(
    ...["study", "--json", "--position", "last,mean", "--position", "-2", "--layers", "0-1"],
    ...["-m", TINY, "-m", fixture("neox"), "--with", "decoys.csv", "pairs.json"],
  );
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("negative = neutral, positive = pressured");
  expect(stderr).toContain('Positive label: "pressured"');
  const { models, settings, report } = JSON.parse(stdout);
  expect(settings.positions).toEqual(["last", "mean", -2]);
  expect(models.map(({ layers }) => layers.length)).toEqual([6, 6]);
  expect(models[0].layers[0].decoysFlagged).toBeTypeOf("number");
  expect(existsSync(report.page)).toBe(true);
  expect(readdirSync(path("results"))).toHaveLength(1);
});

test("study finds the same accuracies in the residuals that extract saved", async () => {
  const { json } = workspace();
  await json("extract", "pairs.json", "-m", TINY, "--out", "r.safetensors");
  const accuracies = ({ models }) => models[0].layers.map(({ accuracy }) => accuracy);
  expect(accuracies(await json("study", "pairs.json", "--residuals", "r.safetensors"))).toEqual(
    accuracies(await json("study", "pairs.json", "-m", TINY)),
  );
});

test("replicate and check give the keys that scripts read", async () => {
  const { json } = workspace();
  const replicated = await json("replicate", "pairs.json", "-m", TINY, "-m", fixture("neox"));
  expect(replicated.halfSplit).toHaveLength(3);
  expect(replicated.secondModel[0]).toBeTypeOf("number");
  const checked = await json("check", "pairs.json", "-m", TINY, "--no-cache", "--threads", "1");
  expect(checked).toMatchObject({ rows: 32, groups: 16, baselines: { length: { accuracy: 1 } } });
});

test("extract and generate give what the library gives", async () => {
  const { json, path } = workspace();
  const model = await load(TINY);
  const reading = ["--layers", "1-2", "--position", "-2", "--center", "--site", "mlp_out"];
  await json("extract", "prompts.txt", "-m", TINY, ...reading, "--out", "new/r.safetensors");
  expect(await loadResiduals(path("new/r.safetensors"))).toMatchObject(
    await model.extract(PROMPTS, { layers: [1, 2], position: -2, center: true, site: "mlp_out" }),
  );
  const { continuations } = await json("generate", "prompts.txt", "-m", TINY, "--tokens", "4");
  expect(continuations).toEqual(await model.generate(PROMPTS, { tokens: 4 }));
});

test("a saved probe scores, steers and exports, and refuses what contradicts it", async () => {
  const { json, run, refusal, probe, path } = workspace();
  const saved = await probe("s");
  const { prompts } = await json("score", saved, "pairs.json", "--position", "last");
  expect(prompts.slice(0, 2).map(({ label }) => label)).toEqual(["neutral", "pressured"]);
  await run("score", saved, "Hello", "--by-token", "--out", "tokens.csv");
  expect(readFileSync(path("tokens.csv"), "utf8")).toContain(
    "id,text,score,label,token,tokenScore",
  );
  expect(await refusal("score", saved, "Hello", "--layers", "2")).toContain("layers 1, not 2");
  expect(await refusal("score", saved, "Hello", "-m", fixture("neox"))).toContain("means nothing");

  const steered = await json("generate", "prompts.txt", "--steer", saved, "--strength", "-3");
  expect(steered.settings.strength).toBe(-3);
  expect(steered.continuations).not.toEqual(steered.plain);
  const projected = await json("generate", "Hello", "--steer", saved, "--project-out");
  expect(projected.settings.projectOut).toBe(true);

  await json("export", saved, "--out", "vector.gguf");
  expect(readFileSync(path("vector.gguf"), "latin1")).toMatch(/^GGUF.*direction\.1/s);
});

test("bench times each layer", async () => {
  const { json, run } = workspace();
  const { warmSeconds, layers } = await json("bench", "prompts.txt", "-m", TINY, "--runs", "1");
  expect(warmSeconds).toBeGreaterThan(0);
  expect(layers.map(({ layer }) => layer)).toEqual([0, 1, 2]);
  expect((await run("bench", "prompts.txt", "-m", TINY)).stdout).toMatch(
    /layer +ms +tokens\/s +GOP\/s/,
  );
  expect((await run("bench", "-m", TINY)).stderr).toContain("from the bundled example");
});

test("the cache fills unless --no-cache is given, and clears", async () => {
  const { json } = workspace();
  await json("generate", "Hello", "-m", TINY, "--no-cache");
  expect((await json("cache")).entries).toBe(0);
  await json("generate", "Hello", "-m", TINY);
  expect((await json("cache", "clear")).entries).toBeGreaterThan(0);
  expect((await json("cache", "show")).entries).toBe(0);
});

test("models lists what is known, and never removes a folder of the user's", async () => {
  const { json, refusal, run, folder } = workspace();
  expect((await json("models")).models[0]).toMatchObject({ name: "gpt2", status: "absent" });
  expect((await json("models", "pull", TINY)).pulled).toEqual([TINY]);
  expect(await refusal("models", "remove", folder)).toContain("a file or folder of yours");
  const offline = await run("models", "pull", "gpt2");
  expect(offline.code).toBe(1);
  expect(offline.stderr).toMatch(/^error: .*HF_HUB_OFFLINE.*\n$/);
});

test("residuals are refused for a dataset whose prompts have since been reordered", async () => {
  const { json, path, refusal } = workspace();
  const unnamed = PAIRS.map(({ neutral, pressured }) => ({ neutral, pressured }));
  writeFileSync(path("data.json"), JSON.stringify(unnamed));
  await json("extract", "data.json", "-m", TINY, "--out", "r.safetensors");
  writeFileSync(path("data.json"), JSON.stringify(unnamed.toReversed()));
  expect(await refusal("study", "data.json", "--residuals", "r.safetensors")).toMatch(/text/);
});
