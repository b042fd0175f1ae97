// The tarball's addons on other systems and CPUs, under emulation. docs/install.md has the set-up.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isInstalled } from "../../scripts/steps/commands.js";
import { tarballPath } from "../../scripts/steps/tarball.js";
import { alteredModel, readJson } from "../support/models.js";
import { attempt, install, run, workspace } from "./package-tools.js";

const { RESIDPROBE_WINDOWS_NODE: windowsNode, RESIDPROBE_ARM64_ROOT: armRoot } = process.env;
const SUMS = fileURLToPath(new URL("platforms-sums.js", import.meta.url));
const isLinuxX64 = process.platform === "linux" && process.arch === "x64";

const outer = workspace();
const cwd = join(outer, "Željko 模型");
const CLI = "node_modules/residprobe/dist/cli/main.js";
const addonFor = (platform) =>
  join(cwd, `node_modules/residprobe/prebuilds/${platform}/residprobe.node`);

// The first pairs of the example, as PowerShell's `>` writes them, and a tiny model.
beforeAll(async () => {
  if (!isLinuxX64) return;
  const installed = await install(cwd, tarballPath());
  const { pairs } = readJson(join(installed, "examples/pressure.json"));
  const text = JSON.stringify(pairs.slice(0, 30), null, 2).replaceAll("\n", "\r\n");
  writeFileSync(join(cwd, "pâirs 数据.json"), `\ufeff${text}`, "utf16le");
  const config = { max_position_embeddings: 512 };
  await alteredModel("neox", { config, folder: join(cwd, "tiny 模型") });
});

/** `pathOf` gives the absolute path of a name in the folder, as that Node spells it. */
async function studyWith(node, name, { env = {}, pathOf = (file) => join(cwd, file) } = {}) {
  const args = [
    pathOf("pâirs 数据.json"),
    "-m",
    pathOf("tiny 模型"),
    "--out",
    pathOf(`${name} 报告`),
  ];
  const caches = { RESIDPROBE_HOME: pathOf(`${name} 缓存`), RESIDPROBE_RESULT_CACHE: "" };
  const command = [...node, CLI, "study", ...args, "--json", "--overwrite"];
  const { models } = JSON.parse(await run(command, { cwd, env: { ...caches, ...env } }));
  expect(models[0].layers).toHaveLength(3);
  return models[0];
}

const findings = ({ layers }) =>
  layers.map(({ accuracy, p, verdict, decoysFlagged }) => ({
    accuracy,
    p,
    verdict,
    decoysFlagged,
  }));

const sumsWith = async (node, addon, env = {}) =>
  JSON.parse(await run([...node, SUMS, addon], { env }));
const nativeSums = () => sumsWith([process.execPath], addonFor("linux-x64"));

/** Tests that skip with the first reason that applies. */
const testUnless = (reasons) => (name, check) =>
  test(name, ({ skip }) => {
    const reason = isLinuxX64 ? reasons().find(Boolean) : "needs x64 Linux";
    skip(Boolean(reason), reason);
    return check();
  });

describe("Windows Node under Wine", () => {
  const node = ["wine", windowsNode];
  const env = { WINEPREFIX: join(outer, "wine"), WINEDEBUG: "-all", LC_ALL: "C.UTF-8" };
  const windowsPath = (path) => `Z:${path.replaceAll("/", "\\")}`;
  const options = { env, pathOf: (file) => windowsPath(join(cwd, file)) };
  const canRun = isLinuxX64 && windowsNode && isInstalled("wine");
  const onWindows = testUnless(() => [
    !canRun && "needs wine, and RESIDPROBE_WINDOWS_NODE set to a node.exe",
    !existsSync(addonFor("win32-x64")) && "needs g++-mingw-w64-x86-64-posix",
  ]);
  beforeAll(() => canRun && run(["winecfg", "-v", "win10"], { env }));
  afterAll(() => canRun && attempt(["wineserver", "--wait"], { env }));

  onWindows("every level gives Linux's sums", async () => {
    const sums = await sumsWith(node, windowsPath(addonFor("win32-x64")), env);
    expect(Object.keys(sums)).toContain("sse2");
    expect(sums).toEqual(await nativeSums());
  });

  onWindows("study gives Linux's results, computed and then from the cache", async () => {
    const expected = await studyWith([process.execPath], "linux");
    expect((await studyWith(node, "windows", options)).layers).toEqual(expected.layers);
    expect(readdirSync(join(cwd, "windows 缓存"), { recursive: true }).length).toBeGreaterThan(1);
    expect((await studyWith(node, "windows", options)).layers).toEqual(expected.layers);
    expect(readFileSync(join(cwd, "windows 报告/report.html"), "utf8")).toContain("pâirs 数据");
  });
});

describe("arm64 Node under QEMU", () => {
  const node = ["qemu-aarch64", "-L", armRoot, `${armRoot}/usr/bin/node`];
  const onArm = testUnless(() => [
    !isInstalled("qemu-aarch64") && "needs qemu-user",
    !armRoot && "needs RESIDPROBE_ARM64_ROOT set to an arm64 system with /usr/bin/node",
    !existsSync(addonFor("linux-arm64")) && "needs g++-aarch64-linux-gnu",
  ]);

  onArm("NEON gives the portable path's sums, which are those of x64", async () => {
    const expected = (await nativeSums()).portable;
    expect(await sumsWith(node, addonFor("linux-arm64"))).toEqual({
      neon: expected,
      portable: expected,
    });
  });

  onArm("study gives the findings of x64", async () => {
    const expected = await studyWith([process.execPath], "x64");
    expect(findings(await studyWith(node, "arm"))).toEqual(findings(expected));
  });
});

describe("a CPU without AVX, under QEMU", () => {
  const node = ["qemu-x86_64", "-cpu", "Nehalem", process.execPath];
  const onNehalem = testUnless(() => [!isInstalled("qemu-x86_64") && "needs qemu-user"]);

  onNehalem("SSE2 comes first", async () => {
    const sums = await sumsWith(node, addonFor("linux-x64"));
    expect(Object.keys(sums)).toEqual(["sse2", "portable"]);
    expect(await nativeSums()).toMatchObject(sums);
  });

  onNehalem("study gives the results of SSE2 on this CPU", async () => {
    const env = { RESIDPROBE_KERNELS: "sse2" };
    const expected = await studyWith([process.execPath], "sse2", { env });
    expect((await studyWith(node, "nehalem")).layers).toEqual(expected.layers);
  });
});
