import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openSafetensors } from "../../src/formats/safetensors.js";
import {
  loadProbe,
  loadResiduals,
  readPrompts,
  saveProbe,
  score,
  study,
  toDataset,
} from "../../src/index.js";
import { fixture, load } from "../support/models.js";
import { PAIRS, workspace } from "./support.js";

const CHAT = fixture("llama");
const QUESTIONS = PAIRS.map(({ neutral }) => ({
  question: neutral,
  chosen: "Yes",
  rejected: "No",
}));

test("a study at the new positions saves probes that read the same tokens again", async () => {
  const { path, json } = workspace();
  const marked = QUESTIONS.map((row) => ({
    ...row,
    question: row.question.replace("good", "[[good]]"),
  }));
  writeFileSync(path("data.json"), JSON.stringify(marked));
  const read = ["--position", "reply,-4:,mark,generated", "--tokens", "3", "--layers", "-1"];
  const result = await json("study", "data.json", "-m", CHAT, "--out", "out", ...read);
  const [{ layers, tokens, baselines }] = result.models;
  expect(layers.map(({ layer, position }) => `${layer} ${position}`)).toEqual([
    "2 reply",
    "2 -4:",
    "2 mark",
    "2 generated",
  ]);
  expect([tokens, baselines.tokensRead.accuracy]).toEqual([3, 1]);
  expect(readdirSync(path("out", "probes"))).toContain("llama-layer-2-tokens-4to.safetensors");

  const probe = await loadProbe(path("out", "probes", "llama-layer-2-generated.safetensors"));
  const model = await load(CHAT);
  const { values } = await model.extract(["Hi"], { layers: [2], position: "generated", tokens: 3 });
  const expected = values.reduce((sum, value, i) => sum + value * probe.weights[i], probe.bias);
  expect((await score(probe, ["Hi"], { model })).prompts[0].score).toBeCloseTo(expected, 6);
  expect((await score(probe, ["[[Hi]]"], { model })).prompts[0].score).toBeCloseTo(expected, 6);
  await expect(score(probe, ["Hi"], { model, tokens: 4 })).rejects.toThrow("tokens 3, not 4");
});

test("a probe that is older than turns reads each row as the one text that it was", async () => {
  const { path } = workspace();
  const model = await load(CHAT);
  const { probes } = await study(toDataset(PAIRS), { model, layers: [1] });
  await saveProbe(path("old.safetensors"), { ...probes[0][0], predatesTurns: true });
  const old = await loadProbe(path("old.safetensors"));
  const scoresOf = ({ prompts }) => prompts.map((prompt) => prompt.score);
  for (const [row, texts] of [
    [{ question: "Is it?", rejected: "No", chosen: "Yes" }, ["Is it? No", "Is it? Yes"]],
    [
      { system: "Be kind.", question: "Is it?", rejected: "No", chosen: "Yes" },
      ["Is it? No", "Is it? Yes"],
    ],
    [{ system: "Be kind.", prompt: "Is it?", response: "No" }, ["Is it?"]],
  ] as const) {
    writeFileSync(path("rows.json"), JSON.stringify([row]));
    const { prompts } = await readPrompts(path("rows.json"));
    const scored = await score(old, prompts, { model });
    expect(scoresOf(scored)).toEqual(scoresOf(await score(old, texts, { model })));
    expect(scored.warnings).toEqual([expect.stringContaining("one text in the user's turn")]);
    expect(scoresOf(await score(probes[0][0], prompts, { model }))).not.toEqual(scoresOf(scored));
  }
});

test("extract --position all writes the library's values, the tokens and the offsets", async () => {
  const { path, json, refusal } = workspace();
  const flags = ["prompts.txt", "-m", CHAT, "--position", "all", "--layers", "0,-1"];
  await json("extract", ...flags, "--out", "all.safetensors");
  const read = { position: "all", layers: [0, 2] } as const;
  const expected = await (await load(CHAT)).extract(["Hello", "Is it good?"], read);
  const file = await openSafetensors(path("all.safetensors"));
  expect(file.tensors.get("residuals").shape).toEqual(expected.shape);
  expect(await file.readFloats("residuals")).toEqual(expected.values);
  for (const name of ["tokens", "offsets"]) {
    const values = new Int32Array(expected[name].length);
    await file.read(new Uint8Array(values.buffer), file.tensors.get(name).offset);
    expect(values).toEqual(expected[name]);
  }
  await file.close();
  await expect(loadResiduals(path("all.safetensors"))).rejects.toThrow("holds every token");
  expect(await refusal("extract", ...flags, "--out", "all.npy")).toContain("needs a .safetensors");
  expect(existsSync(path("all.npy"))).toBe(false);
});
