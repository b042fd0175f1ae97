import { resolve } from "node:path";
import { invalid } from "../errors.js";
import { cacheHome } from "./home.js";

const DEFAULT_LIMIT_MB = 2000;

/** A folder of our own inside the chosen one, which may hold other things. */
export function resultFolder(): string {
  return resolve(process.env.RESIDPROBE_RESULT_CACHE || cacheHome(), "residprobe-results-v1");
}

export function resultLimitBytes(): number {
  const setting = process.env.RESIDPROBE_RESULT_CACHE_MB;
  const megabytes = Number(setting || DEFAULT_LIMIT_MB);
  if (megabytes >= 0 && Number.isFinite(megabytes)) return Math.floor(megabytes * 1e6);
  throw invalid("RESIDPROBE_RESULT_CACHE_MB", "a number of megabytes", setting);
}
