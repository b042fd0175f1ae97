// Looking into folders that may be missing or unreadable.
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";

/** Zero when there is no such file. */
export async function fileBytes(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

/**
 * The files at most `depth` names below a folder, in order, with / between the names.
 * It follows links, and leaves out hidden files and what cannot be read.
 */
export async function filesUnder(folder: string, depth: number): Promise<string[]> {
  const files: string[] = [];
  for (const name of (await readdir(folder).catch(() => [])).sort()) {
    if (name.startsWith(".")) continue;
    const stats = await stat(join(folder, name)).catch(() => undefined);
    if (stats?.isFile()) files.push(name);
    if (!stats?.isDirectory() || depth === 1) continue;
    for (const below of await filesUnder(join(folder, name), depth - 1)) {
      files.push(`${name}/${below}`);
    }
  }
  return files;
}
