import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildAddon } from "./addon.js";
import { npm, ROOT, readJson, runQuietly } from "./commands.js";

export function tarballPath() {
  const { name, version } = readJson(join(ROOT, "package.json"));
  return join(ROOT, `${name}-${version}.tgz`);
}

/** Packs dist/ as it is, with a fresh addon for each of `platforms`. */
export function packTarball(platforms) {
  const prebuilds = join(ROOT, "prebuilds");
  for (const platform of platforms) buildAddon(platform);
  rmSync(prebuilds, { recursive: true, force: true });
  try {
    for (const { name, addon } of platforms)
      cpSync(addon, join(prebuilds, name, "residprobe.node"));
    runQuietly([...npm(), "pack", "--ignore-scripts"], "npm could not pack the tarball.");
  } finally {
    // Left in the checkout, they would go stale and still be loaded or packed.
    rmSync(prebuilds, { recursive: true, force: true });
  }
}
