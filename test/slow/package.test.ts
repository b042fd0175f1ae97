// The package as a user gets it. `npm run test:slow` packs the tarball first.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { binOf, npm, ROOT } from "../../scripts/steps/commands.js";
import { tarballPath } from "../../scripts/steps/tarball.js";
import { canBuild, PREBUILT } from "../../scripts/steps/variants.js";
import { attempt, install, run, workspace } from "./package-tools.js";

const SCRIPT = `
import { loadModel, readDataset, study } from "residprobe";

const model = await loadModel("gpt2");
const residuals = await model.extract(["Is that a good idea?"], { layers: [7, 8] });
const values: Float32Array = residuals.values;
console.log(values.length);
model.dispose();

export const later = async () => (await study(await readDataset("pairs.csv"))).models[0].layers;
// @ts-expect-error: the types are real, not \`any\`.
export const wrong = () => loadModel("gpt2", { precision: "q3" });
`;

const folder = workspace();
const own = PREBUILT.find(({ name }) => name === `${process.platform}-${process.arch}`);

/** A PATH with Node and a shell, and no compiler, CMake, git or Python. */
function barePath() {
  const bin = join(folder, "bin");
  if (!existsSync(bin)) {
    mkdirSync(bin);
    symlinkSync(process.execPath, join(bin, "node"));
    symlinkSync("/bin/sh", join(bin, "sh"));
  }
  return { PATH: bin };
}

async function expectExampleStudy(cwd, env = {}) {
  const command = [...npm(), "exec", "--no", "--", "residprobe", "study", "--json", "--out", "out"];
  const { models } = JSON.parse(await run(command, { cwd, env }));
  expect(models[0].layers).toHaveLength(12);
  expect(Math.max(...models[0].layers.map(({ accuracy }) => accuracy))).toBeGreaterThan(0.7);
  expect(existsSync(join(cwd, "out/report.html"))).toBe(true);
}

async function expectTypedScript(cwd) {
  writeFileSync(join(cwd, "script.mts"), SCRIPT);
  const options = ["--strict", "--module", "nodenext", "--target", "es2022"];
  await run([...binOf("typescript", "tsc"), ...options, "script.mts"], { cwd });
  expect(await run([process.execPath, "script.mjs"], { cwd })).toBe(`${2 * 768}\n`);
}

describe("the tarball, with no compiler", () => {
  const project = join(folder, "from tarball");
  const hasPrebuilt = own !== undefined && canBuild(own);
  let installed = "";
  beforeAll(async () => {
    if (hasPrebuilt) installed = await install(project, tarballPath(), barePath());
  });
  const withPrebuilt = (name, check) =>
    test(name, ({ skip }) => {
      skip(!hasPrebuilt, "prebuilt addons are made on Linux");
      return check();
    });

  withPrebuilt("holds the addons and the licences, and builds nothing", () => {
    const platforms = PREBUILT.filter(canBuild).map(({ name }) => name);
    expect(readdirSync(join(installed, "prebuilds")).sort()).toEqual(platforms.sort());
    expect(readFileSync(join(installed, "LICENSE"), "utf8")).toContain("MIT");
    expect(readFileSync(join(installed, "THIRD-PARTY-NOTICES.md"), "utf8")).toContain(
      "ggml authors",
    );
    for (const absent of ["out", "src", "test", "binding.gyp"]) {
      expect(readdirSync(installed)).not.toContain(absent);
    }
  });

  withPrebuilt("exports only its entry, and needs no C++ runtime", async () => {
    const addon = join(installed, "prebuilds", own.name, "residprobe.node");
    const exported = await run(["nm", "--dynamic", "--defined-only", "--just-symbols", addon]);
    expect(exported).toBe("napi_register_module_v1\nnode_api_module_get_api_version_v1\n");
    expect(await run(["objdump", "-p", addon])).not.toContain("libstdc++");
  });

  withPrebuilt("runs the example study", () => expectExampleStudy(project, barePath()));
  withPrebuilt("runs the README's script", async () => {
    const readme = readFileSync(join(installed, "README.md"), "utf8");
    const [, script] = /```js\n(.*?)```/s.exec(readme);
    const [, name] = /`node (\S+)`/.exec(readme);
    writeFileSync(join(project, name), script);
    expect(await run([process.execPath, name], { cwd: project })).toContain("[ 1, 2, 768 ]");
  });
  withPrebuilt("types a script", () => expectTypedScript(project));

  withPrebuilt("without its addon, gives the remedy and then names the missing tools", async () => {
    rmSync(join(installed, "prebuilds"), { recursive: true });
    const options = { cwd: installed, env: barePath() };
    const study = await attempt([process.execPath, "dist/cli/main.js", "study"], options);
    expect(study.status).toBe(1);
    expect(study.stderr).toMatch(/addon for \S+ is missing.*npm run install/);
    expect(study.stderr).not.toMatch(/^\s+at /m);

    const build = await attempt([...npm(), "run", "install"], options);
    expect(build.status).toBe(1);
    expect(build.stderr).toMatch(/git: .*\n.*CMake .*\n.*C\+\+23 compiler: /);
  });
});

describe("a git URL", () => {
  const project = join(folder, "from git");

  // A repository of the working tree, so that uncommitted changes are tested too.
  beforeAll(async () => {
    const cwd = join(folder, "repository");
    const listing = await run(["git", "ls-files", "-zco", "--exclude-standard"], { cwd: ROOT });
    for (const file of listing.split("\0")) {
      if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(cwd, file));
    }
    const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    await run([...git, "init"], { cwd });
    await run([...git, "add", "."], { cwd });
    await run([...git, "commit", "--no-gpg-sign", "-m", "Snapshot"], { cwd });
    await install(project, `git+${pathToFileURL(cwd)}`);
  });

  test("builds from source, and keeps only the addon", () => {
    expect(readdirSync(join(project, "node_modules/residprobe/out"))).toEqual(["Release"]);
  });
  test("runs the example study", () => expectExampleStudy(project));
  test("types a script", () => expectTypedScript(project));
});
