import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { EnvironmentError, invalid } from "../errors.js";
import type { Addon, Engine } from "./addon.js";

const require = createRequire(import.meta.url);
const PACKAGE_ROOT = dirname(require.resolve("#package.json"));
const PLATFORM = `${process.platform}-${process.arch}`;

/** The addon built in `root`, or else the prebuilt one. `RESIDPROBE_ADDON` replaces both. */
export function loadAddon(root = PACKAGE_ROOT): Addon {
  const chosen = process.env.RESIDPROBE_ADDON;
  const folders = [join(root, "out/Release"), join(root, "prebuilds", PLATFORM)];
  const paths = chosen ? [resolve(chosen)] : folders.map((at) => join(at, "residprobe.node"));
  let cause: unknown;
  for (const path of paths.filter(existsSync)) {
    try {
      return require(path);
    } catch (error) {
      cause ??= error;
    }
  }
  const subject = chosen ? `The addon ${chosen}` : `residprobe's addon for ${PLATFORM}`;
  const problem = cause
    ? "does not load: it is damaged, or for another CPU or system"
    : "is missing";
  const remedy = chosen ? "Correct or unset RESIDPROBE_ADDON." : howToBuild(root);
  throw new EnvironmentError(`${subject} ${problem}. ${remedy}`, { cause });
}

function howToBuild(root: string): string {
  const folder = resolve(root);
  return existsSync(join(root, "src"))
    ? `Delete the folder "out" in ${folder}, if it is there, and run \`npm run build\`.`
    : `Install the package again, or run \`npm run install\` in ${folder} to build it.`;
}

/** `RESIDPROBE_KERNELS` names a slower level than this CPU's best, for tests and benchmarks. */
export function kernelLevel(): string {
  const { levels } = loadAddon();
  const level = process.env.RESIDPROBE_KERNELS || levels[0];
  if (!levels.includes(level)) throw invalid("RESIDPROBE_KERNELS", levels.join(" or "), level);
  return level;
}

export function createEngine(threads: number): Engine {
  return new (loadAddon().Engine)({ level: kernelLevel(), threads });
}
