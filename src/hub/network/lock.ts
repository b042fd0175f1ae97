import { readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { errorCode } from "../../formats/file-errors.js";
import { sleep } from "./retry.js";

const POLL_MS = 200;
const HEARTBEAT_MS = 3000;
const STALE_MS = 30_000;

/**
 * Runs `work` while holding the lock file at `path`. The lock only avoids a second download:
 * if two processes both took over a stale lock, each would still verify the file's checksum.
 */
export async function withLock<T>(
  path: string,
  waiting: { signal?: AbortSignal; onWait: () => Promise<void> },
  work: () => Promise<T>,
): Promise<T> {
  while (!(await tryLock(path))) {
    if (await isStale(path)) {
      await rm(path, { force: true });
    } else {
      await waiting.onWait();
      await sleep(POLL_MS, waiting.signal);
    }
  }
  const touch = () => utimes(path, new Date(), new Date()).catch(() => {});
  const heartbeat = setInterval(touch, HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    await rm(path, { force: true });
  }
}

async function tryLock(path: string): Promise<boolean> {
  try {
    await writeFile(path, `${process.pid} ${hostname()}`, { flag: "wx" });
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

/** The holder has died, or has been silent for long enough to assume so. */
async function isStale(path: string): Promise<boolean> {
  try {
    if (Math.abs(Date.now() - (await stat(path)).mtimeMs) > STALE_MS) return true;
    const [pid, host] = (await readFile(path, "utf8")).split(" ");
    // Signal 0 sends nothing: it only throws if there is no such process.
    if (host === hostname()) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
