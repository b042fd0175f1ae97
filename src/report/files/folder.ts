import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../../errors.js";
import { isKept, keepBeside, retryWhileHeld, temporaryName } from "../../formats/atomic-write.js";
import { fileError } from "../../formats/file-errors.js";
import { checkWritable, nearestExisting } from "../../formats/writable.js";
import { parseOptions } from "../../options.js";
import { FOLDER_OPTIONS, type FolderOptions } from "../arguments.js";
import { checkReplaceable, isLitter, listEntries, writeManifest } from "./manifest.js";
import { swapEntries, swapFolder } from "./replace.js";

/** Throws what `writeReport` would throw for these options, so that no work is done in vain. */
export async function checkFolder(options: FolderOptions = {}): Promise<void> {
  const { out, overwrite } = parseOptions(FOLDER_OPTIONS, options);
  const path = resolve(out ?? "results");
  const nearest = nearestExisting(path);
  if (!(await fs.stat(nearest)).isDirectory()) {
    throw new InputError(`${nearest} is a file, not a folder. Give --out a new folder.`);
  }
  if (out !== undefined && nearest === path) {
    await checkReplaceable(path, overwrite).catch((error) => {
      throw fileError(error, "read", error.path ?? path);
    });
  }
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
  const staging = join(exists ? path : dirname(path), temporaryName());
  try {
    await fs.mkdir(staging, { recursive: true });
    await fill(staging);
    await writeManifest(staging);
  } catch (error) {
    await discard(staging);
    throw fileError(error, "write", path);
  }
  try {
    return await retryWhileHeld(async () => {
      if (options.out === undefined) return renameToUnused(staging, path);
      if (existsSync(path)) await checkReplaceable(path, exists && options.overwrite);
      await (exists ? replace(staging, path) : fs.rename(staging, path));
      return path;
    });
  } catch (error) {
    throw isKept(error) ? error : await keepBeside(path, staging, fileError(error, "write", path));
  }
}

/** A temporary folder that will not go away must not hide the outcome. */
async function discard(folder: string): Promise<void> {
  await fs.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}

async function replace(staging: string, folder: string): Promise<void> {
  // The manifest sorts first. It leaves last and arrives first, so it always covers what is there.
  const leaving = (await listEntries(folder)).sort().reverse();
  const arriving = (await listEntries(staging)).sort();
  // Only an earlier run's litter goes with it. Another run's temporary folder may hold its work.
  const goes = (name: string) => leaving.includes(name) || (leaving.length > 0 && isLitter(name));
  const allGo = (await fs.readdir(folder)).every(
    (name) => name === basename(staging) || goes(name),
  );
  const earlier = allGo ? await swapFolder(staging, await fs.realpath(folder)) : undefined;
  await discard(earlier ?? (await swapEntries(staging, folder, { leaving, arriving })));
  await discard(staging);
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
