import { resolve } from "node:path";
import envPaths from "env-paths";

/** The folder that holds downloaded models and, unless they are set apart, cached results. */
export function cacheHome(): string {
  return resolve(process.env.RESIDPROBE_HOME || envPaths("residprobe", { suffix: "" }).cache);
}
