import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { addonStamp, buildAddon } from "./addon.js";
import { announce, binOf, npm, ROOT, readJson, runQuietly } from "./commands.js";
import { requireBuildTools, requireNode } from "./requirements.js";
import { stampFor } from "./stamp.js";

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

/** Checks the types in src/, compiles it to dist/, and bundles the library and the command. */
export function compileTypeScript() {
  const settings = "scripts/steps/bundle.js";
  const stamp = stampFor({
    name: "dist",
    product: join(ROOT, "dist/cli/main.js"),
    sources: ["src", "tsconfig.json", "package-lock.json", settings],
  });
  if (stamp.isCurrent) return;
  announce("Compiling TypeScript...");
  stamp.renew(() => {
    // Neither tool deletes the output of a source that is gone.
    rmSync(join(ROOT, "dist"), { recursive: true, force: true });
    runQuietly(binOf("typescript", "tsc"), "TypeScript found errors.");
    runQuietly([...binOf("rolldown"), "--config", settings], "Rolldown could not bundle dist/.");
  });
}
