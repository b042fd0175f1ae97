import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { InputError, invalid } from "../../errors.js";
import { fileError } from "../../formats/file-errors.js";
import { checkWritable, nearestExisting } from "../../formats/writable.js";
import { swapEntries, swapFolder } from "./replace.js";

export interface FolderOptions {
  /** Default: a new folder under `results/`. */
  out?: string;
  /** Replace an earlier run's folder. A folder that holds anything else is never replaced. */
  overwrite?: boolean;
}

/** Lists what a run wrote, which is all that a later run may replace. */
const MANIFEST = ".residprobe.json";
const STAGING_PREFIX = ".residprobe-";
/** What file managers leave in any folder that is opened. */
const LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** Throws what `writeFolder` would throw for these options, so that no work is done in vain. */
export async function checkFolder({ out, overwrite }: FolderOptions): Promise<void> {
  if (out?.trim() === "") throw invalid("--out", "the path of a folder", out);
  const path = resolve(out ?? "results");
  const nearest = nearestExisting(path);
  if (!(await fs.stat(nearest)).isDirectory()) {
    throw new InputError(`${nearest} is a file, not a folder. Give --out a new folder.`);
  }
  if (out !== undefined && nearest === path) await checkReplaceable(path, overwrite);
  checkWritable(path, path);
}

/**
 * Lets `fill` write into a temporary folder, which takes its place only when it is complete.
 * `kind` starts the name of a folder under `results/`. Returns the folder's absolute path.
 */
export async function writeFolder(
  kind: string,
  options: FolderOptions,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  await checkFolder(options);
  const path = resolve(options.out ?? join("results", `${kind}-${timestamp()}`));
  // The parent of an existing folder may be read-only, or on another drive.
  const exists = options.out !== undefined && existsSync(path);
  const staging = join(exists ? path : dirname(path), STAGING_PREFIX + randomUUID());
  try {
    await fs.mkdir(staging, { recursive: true });
    await fill(staging);
    const manifest = { version: 1, files: await listFiles(staging) };
    await fs.writeFile(join(staging, MANIFEST), JSON.stringify(manifest));
    if (options.out === undefined) return await renameToUnused(staging, path);
    if (exists) await checkReplaceable(path, options.overwrite);
    await (exists ? replace(staging, path) : fs.rename(staging, path));
    return path;
  } catch (error) {
    throw fileError(error, "write", path);
  } finally {
    await discard(staging);
  }
}

/** A temporary folder that will not go away must not hide the outcome. */
async function discard(folder: string): Promise<void> {
  await fs.rm(folder, { recursive: true, force: true }).catch(() => {});
}

async function checkReplaceable(path: string, overwrite = false): Promise<void> {
  const entries = await listEntries(path);
  if (entries.length === 0) return;
  const written = await readManifest(path);
  if (written === undefined) {
    const cause = `${path} holds files that residprobe did not write.`;
    throw new InputError(`${cause} Give --out a new or empty folder.`);
  }
  if (!overwrite) {
    const remedy = "Give --out a new folder, or add --overwrite to replace it.";
    throw new InputError(`${path} holds an earlier run. ${remedy}`);
  }
  const added = (await listFiles(path)).find((file) => file !== MANIFEST && !written.has(file));
  if (added !== undefined) {
    const cause = `${path} holds ${added}, which residprobe did not write.`;
    throw new InputError(`${cause} Move it away, or give --out a new folder.`);
  }
}

async function readManifest(folder: string): Promise<Set<string> | undefined> {
  try {
    const { version, files } = JSON.parse(await fs.readFile(join(folder, MANIFEST), "utf8"));
    return version === 1 ? new Set(files) : undefined;
  } catch {
    return undefined;
  }
}

function isContent(name: string): boolean {
  return !name.startsWith(STAGING_PREFIX) && !LITTER.test(name);
}

async function listEntries(folder: string): Promise<string[]> {
  return (await fs.readdir(folder)).filter(isContent);
}

/** Every file and subfolder, with forward slashes on any system. */
async function listFiles(folder: string): Promise<string[]> {
  const files = await fs.readdir(folder, { recursive: true });
  return files.map((file) => file.replaceAll("\\", "/")).filter(isContent);
}

async function replace(staging: string, folder: string): Promise<void> {
  // The manifest sorts first. It leaves last and arrives first, so it always covers what is there.
  const leaving = (await listEntries(folder)).sort().reverse();
  const arriving = (await listEntries(staging)).sort();
  const earlier = swapFolder(staging, await fs.realpath(folder));
  await discard(earlier ?? swapEntries(staging, folder, { leaving, arriving }));
}

/** Runs that finish in the same second get `-2`, `-3` and so on. */
async function renameToUnused(staging: string, path: string): Promise<string> {
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? path : `${path}-${count}`;
    try {
      await fs.rename(staging, candidate);
      return candidate;
    } catch (error) {
      if (!existsSync(candidate)) throw error;
    }
  }
}

/** Local time, as 2025-01-31-142530. */
function timestamp(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "");
}
