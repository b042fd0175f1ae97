import { lstat, rm, rmdir } from "node:fs/promises";
import { resolve } from "node:path";
import envPaths from "env-paths";
import { fileError } from "../formats/file-errors.js";

/** The folder that holds downloaded models and, by default, cached results. */
export function cacheHome(): string {
  return resolve(process.env.RESIDPROBE_HOME || envPaths("residprobe", { suffix: "" }).cache);
}

/** Always a subfolder, because the folder that the user chose may hold other things. */
export function resultFolder(): string {
  return resolve(process.env.RESIDPROBE_RESULT_CACHE || cacheHome(), "residprobe-results-v1");
}

/** Deletes `files`, and then their folder unless it holds anything else. */
export async function removeOwnFiles(folder: string, files: readonly string[]): Promise<void> {
  for (const file of files) {
    await rm(file, { force: true }).catch((error) => {
      throw fileError(error, "write", file);
    });
  }
  // On Windows, rmdir would delete a link to a folder.
  if ((await lstat(folder).catch(() => undefined))?.isDirectory())
    await rmdir(folder).catch(() => {});
}
