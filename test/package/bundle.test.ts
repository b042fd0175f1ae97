import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { expect, test } from "vitest";
import BUNDLES from "../../scripts/steps/bundle.js";
import { ROOT, readJson } from "../../scripts/steps/commands.js";

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

test("the notices list exactly the bundled packages, with their licences and copyrights", async () => {
  const notices = readFileSync(join(ROOT, "THIRD-PARTY-NOTICES.md"), "utf8").split("\n");
  const bundles = await build(BUNDLES.map((settings) => ({ ...settings, write: false })));
  const files = bundles.flatMap(({ output }) => output.flatMap(({ moduleIds }) => moduleIds));
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  expect(folders.size).toBeGreaterThan(0);
  const lines = [...folders].map((folder) => {
    const { name, license } = readJson(join(folder, "package.json"));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const [copyright] = /^Copyright .*\S/m.exec(readFileSync(join(folder, file), "utf8"));
    return `${name} (${license}): ${copyright}`;
  });
  const listed = notices.filter((line) => /^\S+ \(\S+\): Copyright /.test(line));
  expect(new Set(listed)).toEqual(new Set(lines));
});
