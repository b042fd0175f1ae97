// On Windows a rename fails while a virus scanner or an indexer has the file open, or any file in
// the folder. Node leaves it to the caller to try again (libuv issue 2098).
import { rename } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { errorCode } from "./file-errors.js";

const HELD = ["EPERM", "EACCES", "EBUSY"];
const PATIENCE_MS = 10_000;
const LONGEST_PAUSE_MS = 500;

/** Repeats `move` for some seconds while a file is held. A failed `move` must change nothing. */
export async function retryWhileHeld<Result>(move: () => Promise<Result>): Promise<Result> {
  for (let waited = 0; ; ) {
    try {
      return await move();
    } catch (error) {
      if (waited >= PATIENCE_MS || !HELD.includes(errorCode(error) ?? "")) throw error;
    }
    const pause = Math.min(10 + waited, LONGEST_PAUSE_MS);
    await setTimeout(pause);
    waited += pause;
  }
}

/** As `rename`, but waits for a program that holds the file. Throws the system's last error. */
export function renameWithRetry(from: string, to: string): Promise<void> {
  return retryWhileHeld(() => rename(from, to));
}
