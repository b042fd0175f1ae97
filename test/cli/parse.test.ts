import { expect, test } from "vitest";
import { TINY, workspace } from "./support.js";

test("every command's help has an example that names it", async () => {
  const { run } = workspace();
  const { stdout } = await run("--help");
  const names = [...stdout.split("Examples:")[0].matchAll(/^ {2}residprobe (\w+)/gm)].map(
    ([, name]) => name,
  );
  expect(names).toEqual(
    expect.arrayContaining(["study", "replicate", "check", "extract", "score"]),
  );
  for (const name of names) {
    const help = await run(name, "--help");
    expect(help.code).toBe(0);
    expect(help.stdout).toContain(`Examples:\n  residprobe ${name} `);
  }
  expect((await run("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test.each([
  ["stduy", 'Did you mean "study"?'],
  ["study --layer 3", 'Did you mean "--layers"?'],
  ["study --no-cahce", 'Did you mean "--no-cache"?'],
  ["study -m gtp2", 'Did you mean "gpt2"?'],
  ["study --position lastword", 'Did you mean "last-word"?'],
  ["study --threads 0", "a whole number from 1 up for --threads"],
  ["generate Hi --steer p --strength=", "for --strength"],
  ["check pairs.json --site mlp_out", "reads no residuals"],
  ["study --overwrite", "needs --out"],
  ["study --residuals r.npy --no-bos", "--bos does nothing"],
  ["study --no-out", "--out takes a value"],
  ["study --json=yes", "takes no value"],
  ["study a.csv b.csv", '"b.csv" is one too many'],
  ["score probe.safetensors", "needs TEXT|DATA"],
  ["extract prompts.txt", "needs --out"],
  ["extract prompts.txt --out r.csv", ".npy or .safetensors"],
  ["extract prompts.txt --out r.npy -m a -m b", "--model only once"],
  ["generate Hi -m", "-m needs a value"],
  ["generate Hi --tokens 1e3", "a whole number"],
  ["generate Hi --layers 1", "reads no residuals"],
  ["generate Hi --strength 2", "Add --steer"],
  ["generate Hi --text prompt", "is for a data file"],
  ["generate promts.txt", "There is no file promts.txt"],
  ["generate ./prompts", "There is no file"],
  ["replicate pairs.json --position mean", "position last, not mean"],
  ["models pul gpt2", 'Did you mean "pull"?'],
  ["models remove", "Name a model"],
])("%s is refused", async (line, message) => {
  expect(await workspace().refusal(...line.split(" "))).toContain(message);
});

test.each(["1e3", "0x10", "true", '"quoted"', "-5", "yes/no", "help"])(
  "the text %s stays as typed",
  async (text) => {
    const { prompts } = await workspace().json("generate", "-m", TINY, "--bos", text);
    expect(prompts).toEqual([text]);
  },
);

test.each(["--help", "- milk", "help"])("%s is a text after --", async (text) => {
  const { prompts } = await workspace().json("generate", "-m", TINY, "--", text);
  expect(prompts).toEqual([text]);
});
