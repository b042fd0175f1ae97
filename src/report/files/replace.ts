// The renames of a swap are synchronous, so that nothing else runs between one and the next.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { EnvironmentError } from "../../errors.js";
import { renameWithRetry, withKept } from "../../formats/atomic-write.js";
import { fileError } from "../../formats/file-errors.js";

/**
 * Puts `staging`, which lies inside `folder`, in the folder's place. A process that is killed
 * between the two renames leaves the earlier run whole, as FOLDER-earlier-ID.
 * Returns where the earlier run now is, or undefined if the folder cannot be renamed.
 */
export async function swapFolder(staging: string, folder: string): Promise<string | undefined> {
  if (folder === fs.realpathSync.native(".")) return undefined;
  const earlier = `${folder}-earlier-${randomUUID().slice(0, 8)}`;
  try {
    fs.chmodSync(staging, fs.statSync(folder).mode);
    fs.renameSync(folder, earlier);
  } catch {
    return undefined;
  }
  try {
    fs.renameSync(join(earlier, basename(staging)), folder);
  } catch (error) {
    await renameWithRetry(earlier, folder).catch((cause) => {
      const stuck = halfSwapped(cause, folder, `The earlier run is in ${earlier}.`);
      throw withKept(stuck, join(earlier, basename(staging)));
    });
    throw error;
  }
  // Out of sight before it is deleted, so that half of it is never taken for a run.
  const hidden = join(folder, basename(staging));
  try {
    fs.renameSync(earlier, hidden);
    return hidden;
  } catch {
    return earlier;
  }
}

/**
 * For a mount point or a folder that is in use: moves the entries `leaving` out and `arriving` in.
 * When one cannot move, as when Excel has a table open, the rest go back.
 * Returns where the earlier run now is.
 */
export async function swapEntries(
  staging: string,
  folder: string,
  { leaving, arriving }: { leaving: string[]; arriving: string[] },
): Promise<string> {
  const earlier = `${staging}-earlier`;
  const move = (from: string, to: string) => (name: string) => [join(from, name), join(to, name)];
  const moves = [...leaving.map(move(folder, earlier)), ...arriving.map(move(staging, folder))];
  fs.mkdirSync(earlier);
  const done: string[][] = [];
  try {
    for (const [from, to] of moves) {
      fs.renameSync(from, to);
      done.unshift([from, to]);
    }
  } catch (error) {
    for (const [from, to] of done) {
      await renameWithRetry(to, from).catch((cause) => {
        const where = `It holds part of one run. What it lacks of the earlier one is in ${earlier}.`;
        throw withKept(halfSwapped(cause, folder, where), staging);
      });
    }
    fs.rmdirSync(earlier);
    throw error;
  }
  return earlier;
}

/** For a swap that could be neither finished nor undone. */
function halfSwapped(cause: unknown, folder: string, where: string): EnvironmentError {
  const { message } = fileError(cause, "write", folder) as Error;
  return new EnvironmentError(`${message} ${where}`, { cause });
}
