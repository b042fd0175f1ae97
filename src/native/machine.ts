// The cores and the memory that this process may use.
import { readFileSync } from "node:fs";
import { availableParallelism, freemem, totalmem } from "node:os";

/** Capped at the number of cores, since more threads would only slow each other down. */
export function threadCount(wanted = 16): number {
  return Math.min(wanted, availableParallelism());
}

/** The machine's memory, or the container's limit. */
export function installedMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** Node counts a container's file cache as used, though Linux gives it up when memory is needed. */
export function freeMemory(): number {
  if (installedMemory() === totalmem()) return freemem();
  return Math.min(freemem(), process.availableMemory() + fileCacheBytes());
}

/** From memory.stat of the control group whose usage libuv reads, in version 1 or 2. */
function fileCacheBytes(): number {
  const groups = readText("/proc/self/cgroup");
  const version1 = /^\d+:memory:(.*)$/m.exec(groups)?.[1];
  const root = version1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
  const group = version1 ?? /^0::(.*)$/m.exec(groups)?.[1] ?? "";
  // A container may see its own group at the root.
  const stats = readText(`${root}${group}/memory.stat`) || readText(`${root}/memory.stat`);
  const lines = version1 ? /^total_(?:in)?active_file (\d+)$/gm : /^(?:in)?active_file (\d+)$/gm;
  return [...stats.matchAll(lines)].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
