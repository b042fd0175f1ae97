import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { fileError } from "../formats/file-errors.js";
import type { FileSource } from "./model-files.js";

export async function folderSource(folder: string): Promise<FileSource> {
  const names = await readdir(folder).catch((error) => {
    throw fileError(error, "read", folder);
  });
  return { names, locate: async (name) => join(folder, name) };
}
