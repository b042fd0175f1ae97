// A run lists what it wrote, which is all that a later run may replace.
import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { lstat, open, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../errors.js";
import { isTemporaryName } from "../../formats/atomic-write.js";
import { isRecord, readRecord } from "../../formats/json.js";

const MANIFEST = ".residprobe.json";
/** A run writes all its files within this time before its manifest. */
const WRITING_MS = 60_000;

/** What file managers leave in any folder that is opened. */
export function isLitter(name: string): boolean {
  return /^(\.DS_Store|Thumbs\.db|desktop\.ini)$/.test(name);
}

/** What lies directly in a folder, but for litter and the temporary folders of runs. */
export async function listEntries(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries
    .filter((entry) => !(entry.isFile() && isLitter(entry.name)) && !isTemporaryName(entry.name))
    .map((entry) => entry.name);
}

export async function writeManifest(folder: string): Promise<void> {
  const files: string[] = [];
  const sha256: Record<string, string> = {};
  for await (const { name, path, stats } of walk(folder)) {
    files.push(name);
    if (stats.isFile()) sha256[name] = await digestOf(path);
  }
  await writeFile(join(folder, MANIFEST), JSON.stringify({ version: 1, files, sha256 }));
}

/** Throws unless a folder is empty or, with `overwrite`, holds a run just as it was written. */
export async function checkReplaceable(folder: string, overwrite = false): Promise<void> {
  if ((await listEntries(folder)).length === 0) return;
  const { version, files, sha256 } = (await readRecord(join(folder, MANIFEST))) ?? {};
  if (version !== 1 || !Array.isArray(files)) {
    const cause = `${folder} holds files that residprobe did not write.`;
    throw new InputError(`${cause} Give --out a new or empty folder.`);
  }
  if (!overwrite) {
    const remedy = "Give --out a new folder, or add --overwrite to replace it.";
    throw new InputError(`${folder} holds an earlier run. ${remedy}`);
  }
  const finished = (await lstat(join(folder, MANIFEST))).mtimeMs;
  for await (const { name, path, stats } of walk(folder)) {
    const refusal = (cause: string) =>
      new InputError(
        `${folder} holds ${name}, ${cause}. Move it away, or give --out a new folder.`,
      );
    if (!files.includes(name) || !(stats.isFile() || stats.isDirectory())) {
      throw refusal("which residprobe did not write");
    }
    if (stats.isDirectory()) continue;
    if (isRecord(sha256)) {
      if (sha256[name] !== (await digestOf(path))) throw refusal("which has been changed");
    } else if (stats.mtimeMs > finished || stats.mtimeMs < finished - WRITING_MS) {
      // Where a manifest has no digests, only a file's date can show an edit.
      throw refusal("whose date is not that of the run, so it may have been changed");
    }
  }
}

/** Every file and subfolder but the manifest, named with forward slashes. Links are not followed. */
async function* walk(
  folder: string,
  prefix = "",
): AsyncGenerator<{ name: string; path: string; stats: Stats }> {
  for (const entry of await (prefix ? readdir(folder) : listEntries(folder))) {
    const [name, path] = [prefix + entry, join(folder, entry)];
    const stats = await lstat(path);
    if (name === MANIFEST || (stats.isFile() && isLitter(entry))) continue;
    yield { name, path, stats };
    if (stats.isDirectory()) yield* walk(path, `${name}/`);
  }
}

async function digestOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  const buffer = Buffer.allocUnsafe(2 ** 18);
  const file = await open(path);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, buffer.length);
      if (bytesRead === 0) return hash.digest("hex");
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}
