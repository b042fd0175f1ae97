import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { expect, test } from "vitest";
import BUNDLES from "../../scripts/steps/bundle.js";
import { ROOT, readJson } from "../../scripts/steps/commands.js";

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

test("each bundled package is in the notices, with its licence and copyright", async () => {
  const notices = readFileSync(join(ROOT, "THIRD-PARTY-NOTICES.md"), "utf8").split("\n");
  const bundles = await build(BUNDLES.map((settings) => ({ ...settings, write: false })));
  const files = bundles.flatMap(({ output }) => output.flatMap(({ moduleIds }) => moduleIds));
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  expect(folders.size).toBeGreaterThan(0);
  for (const folder of folders) {
    const { name, license } = readJson(join(folder, "package.json"));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const [copyright] = /^Copyright .*\S/m.exec(readFileSync(join(folder, file), "utf8"));
    expect(notices).toContain(`${name} (${license}): ${copyright}`);
  }
});
