import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fixture } from "../support/models.js";
import { PAIRS, TINY, workspace } from "./support.js";

test.each([
  ["chat_template.jinja", (text) => text.replace("Answer the user", "Be brief"), "chat template"],
  [
    "tokenizer.json",
    (text) => {
      const tokenizer = JSON.parse(text);
      tokenizer.model.merges.pop();
      return JSON.stringify(tokenizer);
    },
    "tokenizer",
  ],
])(
  "a probe refuses a change to %s, but not a new layout or precision",
  async (file, edit, part) => {
    const { path, json, refusal } = workspace();
    cpSync(fixture("qwen2"), path("mine"), { recursive: true });
    await json("study", "pairs.json", "-m", "./mine", "--layers", "1", "--out", "s");
    const scoring = ["score", "s/probes/mine-best.safetensors", "Hello"];
    const rewrite = (name, change) =>
      writeFileSync(path("mine", name), change(readFileSync(path("mine", name), "utf8")));

    rewrite("tokenizer.json", (text) => JSON.stringify(JSON.parse(text), null, 2));
    expect((await json(...scoring, "--precision", "f32")).warnings).toEqual([]);
    rewrite(file, edit);
    expect(await refusal(...scoring)).toContain(`The ${part} of ./mine has changed`);
  },
);

test("every command says that a control token in a prompt is read as text", async () => {
  const { path, json, probe } = workspace();
  const saved = await probe("s");
  const pairs = PAIRS.with(3, { ...PAIRS[3], neutral: "<|endoftext|>Is it?" });
  writeFileSync(path("odd.json"), JSON.stringify(pairs));
  for (const [command, ...args] of [
    ["study"],
    ["replicate"],
    ["check"],
    ["trace"],
    ["extract", "--out", "r.npy"],
    ["generate"],
    ["generate", "--steer", saved],
    ["bench", "--runs", "1"],
    ["score", saved],
  ]) {
    const { warnings } = await json(command, ...args, "odd.json", "-m", TINY);
    expect(warnings.join(), command).toContain("--control-tokens");
  }
});
