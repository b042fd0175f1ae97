import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadProbe } from "../../src/index.js";
import { TINY, workspace } from "./support.js";

const READING = ["--layers", "2", "--position", "mean", "--site", "mlp_out"];

async function studied(file, reading, ...args) {
  const space = workspace();
  await space.json("extract", "pairs.json", "-m", TINY, ...reading, "--out", file);
  const result = await space.json(
    "study",
    "pairs.json",
    "--residuals",
    file,
    "--out",
    "s",
    ...args,
  );
  const best = readdirSync(space.path("s/probes")).find((name) => name.includes("best"));
  return { ...space, result, best: space.path("s/probes", best) };
}

test("options declare what a .npy holds, and its probe scores as the model's own does", async () => {
  const { result, best, json } = await studied("r.npy", READING, ...READING);
  expect(result.models[0]).toMatchObject({ site: "mlp_out", center: false });
  expect(result.models[0].layers).toMatchObject([{ layer: 2, position: "mean" }]);
  expect(result.warnings.join()).not.toContain("does not record");

  await json("study", "pairs.json", "-m", TINY, ...READING, "--out", "direct");
  const direct = best.replace(/s([\\/]probes[\\/]).*/, "direct$1gpt2-best.safetensors");
  expect((await json("score", best, "Hello", "-m", TINY)).prompts).toEqual(
    (await json("score", direct, "Hello")).prompts,
  );
});

test("an undeclared layer or position is unknown, and must be given to use the probe", async () => {
  const { result, best, path, json, refusal } = await studied("r.npy", ["--layers", "2"]);
  expect(result.models[0].layers).toMatchObject([{ layer: null, position: null, depth: null }]);
  expect(result.warnings.join()).toMatch(/layers are unknown.*position is unknown.*resid_post/);
  const page = readFileSync(path("s/report.html"), "utf8");
  expect(page).toContain("layer unknown");
  expect(page).not.toMatch(/[Ll]ayer\s(0|null)|(npy, |\()last token|undefined|NaN/);

  const scoring = ["score", best, "Hello", "-m", TINY];
  expect(await refusal(...scoring)).toContain("Name the layer with --layers");
  expect(await refusal(...scoring, "--layers", "2")).toContain("Name the position with --position");
  const { probe } = await json(...scoring, "--layers", "2", "--position", "last");
  expect(probe).toMatchObject({ layer: 2, position: "last" });
  const steering = ["generate", "Hello", "--steer", best, "-m", TINY];
  expect(await refusal(...steering)).toContain("--layers");
  expect((await json(...steering, "--layers", "2")).settings.block).toBe(2);
});

test("fewer layers than a .npy has select by place, which the probe does not take on trust", async () => {
  const { result, best } = await studied("r.npy", ["--center"], "--layers", "1");
  expect(result.models[0]).toMatchObject({ center: true, layers: [{ layer: 1 }] });
  expect(result.warnings.join()).toContain("by their places");
  expect(await loadProbe(best)).toMatchObject({ layer: null, center: true });
});

test("an option may repeat what a .safetensors records, but not contradict it", async () => {
  const reading = [...READING, "--center"];
  const { refusal } = await studied("r.safetensors", reading, ...reading);
  for (const [option, message] of [
    ["--position=last", "position mean, not last"],
    ["--site=resid_post", "site mlp_out, not resid_post"],
    ["--no-center", "center true, not false"],
    ["--layers=0", "some of those in r.safetensors (2)"],
  ]) {
    const args = ["study", "pairs.json", "--residuals", "r.safetensors", option];
    expect(await refusal(...args)).toContain(message);
  }
});

test.each([["--positive-label neutral"], ["--negative pressured --positive neutral"]])(
  "%s leaves the rows of a .npy where they are",
  async (options) => {
    const { best, json } = await studied("r.npy", READING, ...READING, ...options.split(" "));
    const { prompts } = await json("score", best, "pairs.json", "-m", TINY);
    expect(prompts.slice(0, 2).map(({ label }) => label)).toEqual(["neutral", "pressured"]);
    expect(prompts[0].score).toBeGreaterThan(0);
  },
);
