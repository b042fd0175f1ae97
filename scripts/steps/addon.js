import { rmSync } from "node:fs";
import os from "node:os";
import { join } from "node:path";
import { announce, binOf, ROOT, runQuietly } from "./commands.js";
import { requireBuildTools } from "./requirements.js";
import { stampFor } from "./stamp.js";

export const OWN_BUILD = {
  name: `${process.platform}-${process.arch}`,
  folder: join(ROOT, "out"),
  addon: join(ROOT, "out/Release/residprobe.node"),
  defines: {},
};

export function addonStamp({ name, addon, defines } = OWN_BUILD) {
  return stampFor({
    name: addon === OWN_BUILD.addon ? "addon" : name,
    product: addon,
    sources: ["CMakeLists.txt", "native"],
    settings: { name, defines, ggml: process.env.RESIDPROBE_GGML_DIR },
  });
}

/** Builds the addon for this machine, or one of the variants, unless it is up to date. */
export function buildAddon(build = OWN_BUILD) {
  const stamp = addonStamp(build);
  if (stamp.isCurrent) return;
  requireBuildTools();
  announce(`Building the addon (${build.name}). The first time takes a minute or two...`);
  const cmakeJs = (...args) =>
    runQuietly(
      [...binOf("cmake-js"), ...args, "--out", build.folder, "--log-level", "error"],
      "The addon did not build. The cause is above.",
    );
  stamp.renew(() => {
    // CMake's cache holds absolute paths, which are wrong once the folder or a tool has moved.
    rmSync(join(build.folder, "CMakeCache.txt"), { force: true });
    const defines = Object.entries(build.defines).map(([key, value]) => `--CD${key}=${value}`);
    cmakeJs("configure", ...defines);
    cmakeJs("build", "--parallel", String(os.availableParallelism()));
  });
}
