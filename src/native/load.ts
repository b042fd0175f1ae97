import { createRequire } from "node:module";
import { EnvironmentError, invalid } from "../errors.js";
import type { Addon, Engine } from "./addon.js";

export function loadAddon(): Addon {
  try {
    return createRequire(import.meta.url)("../../out/Release/residprobe.node");
  } catch (cause) {
    throw new EnvironmentError("The addon is not built. Run `npm run build`.", { cause });
  }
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
