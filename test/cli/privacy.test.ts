import { cpSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadProbe, saveProbe, saveResiduals, score, study, toDataset } from "../../src/index.js";
import { load, scratchFolder } from "../support/models.js";
import { PAIRS, TINY, workspace } from "./support.js";

const USER = "zelda quill";

/** A workspace that is the user's home folder, with a model in it. */
function atHome() {
  const home = join(scratchFolder(), USER);
  mkdirSync(home);
  cpSync(TINY, join(home, "mine"), { recursive: true });
  return workspace(home, { HOME: home, USERPROFILE: home });
}

function expectAnonymous(folder) {
  const files = readdirSync(folder, { recursive: true }).map(String);
  expect(files).toContain("report.html");
  for (const file of files.filter((name) => statSync(join(folder, name)).isFile())) {
    expect(/zelda/i.test(file + readFileSync(join(folder, file), "latin1")), file).toBe(false);
  }
}

test.each(["study", "replicate", "trace"])("a %s report does not name the user", async (name) => {
  const { json, path } = atHome();
  await json(name, path("pairs.json"), "-m", path("mine"), `--out=${path("run")}`);
  expectAnonymous(path("run"));
  const { commandLine } = JSON.parse(readFileSync(path("run", "results.json"), "utf8"));
  expect(commandLine).toBe(`residprobe ${name} --json ~/pairs.json -m ~/mine '--out=~/run'`);
});

test("the recorded command runs again, and its probe finds the model", async () => {
  const { json, path } = atHome();
  await json("study", "~/pairs.json", "-m", "~/mine", "--out=~/run");
  expectAnonymous(path("run"));
  const { prompts } = await json("score", "run/probes/mine-best.safetensors", "~/ is home");
  expect(prompts[0].text).toBe("~/ is home");
});

test("nor do relative paths, another drive, a repeated model or imported residuals", async () => {
  const { json, path } = atHome();
  const elsewhere = join(scratchFolder(), USER, "copy");
  cpSync(TINY, elsewhere, { recursive: true });
  await json("study", `../${USER}/pairs.json`, "-m", path("mine"), "-m", elsewhere, "--out", "a");
  expectAnonymous(path("a"));

  await json("extract", "pairs.json", "-m", path("mine"), "--out", "r.safetensors");
  expect(readFileSync(path("r.safetensors"), "latin1")).not.toContain(USER);
  await json("study", "pairs.json", "--residuals", path("r.safetensors"), "--out", "b");
  expectAnonymous(path("b"));
});

test("nor do the probes and residuals that the library saves", async () => {
  const { folder, path } = atHome();
  vi.stubEnv("HOME", folder);
  vi.stubEnv("USERPROFILE", folder);
  const model = await load(path("mine"));
  const { probes } = await study(toDataset(PAIRS), { model, layers: [1] });
  await saveProbe(path("p.safetensors"), probes[0][0]);
  await saveResiduals(path("r.safetensors"), await model.extract(["Hi"]), { model: model.info });
  for (const name of ["p.safetensors", "r.safetensors"]) {
    expect(readFileSync(path(name), "latin1")).not.toContain(USER);
  }
  const scored = await score(await loadProbe(path("p.safetensors")), ["Hi"]);
  expect(scored.model.identity).toBe(model.info.identity);
});
