import { readFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { expect, test } from "vitest";
import { ROOT, readJson } from "../../scripts/steps/commands.js";
import { requireNode } from "../../scripts/steps/requirements.js";

const ours = readJson(join(ROOT, "package.json")).engines.node;

test("every dependency runs on every Node that we allow", () => {
  const { packages } = readJson(join(ROOT, "package-lock.json"));
  // npm leaves out an optional package that does not suit.
  const narrower = Object.entries(packages).filter(
    ([, { engines, optional }]) => !optional && engines?.node && !semver.subset(ours, engines.node),
  );
  expect(narrower.map(([path]) => path)).toEqual([]);
});

test.each(["20.19.0", "25.9.0", "26.0.0", "26.15.1", "28.1.0"])(
  "the scripts judge Node %s as npm does",
  (version) => {
    const check = expect(() => requireNode(`v${version}`));
    if (semver.satisfies(version, ours)) check.not.toThrow();
    else check.toThrow("Node 26 or later");
  },
);

test.each(["README.md", "docs/install.md"])("%s names the same version", (page) => {
  const text = readFileSync(join(ROOT, page), "utf8");
  expect(text).toContain(`Node ${semver.minVersion(ours).major} or later`);
});
