import { lstat, rm, rmdir } from "node:fs/promises";
import { fileError } from "../formats/file-errors.js";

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
