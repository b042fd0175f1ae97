import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { addonStamp, buildAddon } from "./addon.js";
import { announce, binOf, npm, ROOT, readJson, runQuietly } from "./commands.js";
import { requireBuildTools, requireNode } from "./requirements.js";
import { filesUnder, stampFor } from "./stamp.js";

/** Takes a clone in any state to one that runs, doing only what is out of date. */
export function buildCheckout() {
  requireNode();
  // Name a missing tool before the wait for the dependencies.
  if (!addonStamp().isCurrent) requireBuildTools();
  installDependencies();
  compileTypeScript();
  buildAddon();
}

/** npm lists what it installed in a lockfile of its own. Optional packages are per platform. */
function matchesLockfile() {
  const record = join(ROOT, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  const wanted = Object.entries(readJson(join(ROOT, "package-lock.json")).packages);
  return wanted.every(
    ([path, { version, optional }]) =>
      path === "" || (installed[path] ? installed[path].version === version : optional),
  );
}

export function installDependencies() {
  if (matchesLockfile()) return;
  announce("Installing dependencies...");
  runQuietly(
    [...npm(), "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--loglevel=error"],
    "npm could not install the dependencies. Check the connection, and try again.",
  );
}

/** tsc never deletes the output of a source that is gone. */
function removeStaleOutput() {
  for (const file of filesUnder("dist")) {
    const source = file.replace(/^dist/, "src").replace(/\.(js|d\.ts)$/, ".ts");
    if (!existsSync(join(ROOT, source))) rmSync(join(ROOT, file));
  }
}

/** Checks the types in src/, and compiles it to dist/. */
export function compileTypeScript() {
  const stamp = stampFor({
    name: "dist",
    product: join(ROOT, "dist/cli/main.js"),
    sources: ["src", "tsconfig.json", "package-lock.json"],
  });
  if (!stamp.isCurrent) {
    announce("Compiling TypeScript...");
    stamp.renew(() => runQuietly(binOf("typescript", "tsc"), "TypeScript found errors."));
  }
  removeStaleOutput();
}
