import { existsSync } from "node:fs";
import { join } from "node:path";
import { announce, npm, ROOT, readJson, runQuietly } from "./commands.js";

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
