import { resolve } from "node:path";
import { z } from "zod";
import { invalid } from "../errors.js";
import { expecting, parse } from "../options.js";
import { cacheHome } from "./home.js";

const DEFAULT_LIMIT_MB = 2000;
const NO_OPTIONS = expecting("no options", z.undefined());

/** For the calls that only the environment sets up. One that deletes must not ignore an option. */
export function refuseOptions(call: string, options: unknown): void {
  parse(NO_OPTIONS, options, call);
}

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
