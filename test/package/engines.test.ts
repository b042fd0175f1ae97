import { readFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { expect, test } from "vitest";
import { ROOT, readJson } from "../../scripts/steps/commands.js";
import { requireNode } from "../../scripts/steps/requirements.js";

const ours = readJson(join(ROOT, "package.json")).engines.node;
const lowest = ours.split("||").map((range) => semver.minVersion(range));

test("every dependency runs on every Node that we allow", () => {
  const { packages } = readJson(join(ROOT, "package-lock.json"));
  // npm leaves out an optional package that does not suit.
  const narrower = Object.entries(packages).filter(
    ([, { engines, optional }]) => !optional && engines?.node && !semver.subset(ours, engines.node),
  );
  expect(narrower.map(([path]) => path)).toEqual([]);
});

test.each([
  ["zlib.crc32", "^20.15.0 || >=22.2.0"],
  ["URL.parse", "^20.18.0 || >=22.1.0"],
  ["process.availableMemory", "^20.13.0 || >=22.0.0"],
])("every Node that we allow has %s", (_, range) => {
  expect(semver.subset(ours, range)).toBe(true);
});

test.each([
  "18.20.0",
  "20.18.3",
  "20.19.0",
  "21.7.3",
  "22.11.0",
  "22.12.0",
  "23.11.0",
  "24.0.0",
  "26.1.0",
])("the scripts judge Node %s as npm does", (version) => {
  const check = expect(() => requireNode(`v${version}`));
  if (semver.satisfies(version, ours)) check.not.toThrow();
  else check.toThrow("Node 20.19+, 22.12+, 24 or later");
});

test.each(["README.md", "docs/install.md"])("%s names the same versions", (page) => {
  const names = lowest.map(({ major, minor }) => (minor ? `${major}\\.${minor}` : major));
  expect(readFileSync(join(ROOT, page), "utf8")).toMatch(new RegExp(names.join(".{1,7}")));
});
