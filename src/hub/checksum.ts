import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { cacheHome } from "../cache/folders.js";
import { writeAtomically } from "../formats/atomic-write.js";
import { fileStamp, openBinaryFile } from "../formats/binary-file.js";
import { readRecord } from "../formats/json.js";
import type { Task } from "../task.js";
import type { ListedFile } from "./manifest.js";

type DigestKind = "sha256" | "gitId";

const CHUNK_BYTES = 2 ** 20;
/** Smaller files are hashed too quickly for progress to be of use. */
const MIN_PROGRESS_BYTES = 16 * CHUNK_BYTES;
/** Smaller files are hashed about as quickly as their digest could be looked up. */
const MIN_CACHED_BYTES = CHUNK_BYTES;
/** FAT keeps times to 2 seconds, so a file written more recently can change and keep its stamp. */
const CLOCK_TICK_MS = 2000;

/** A file's digest. It is cached on disk, and computed again only when the file has changed. */
export async function digestFile(path: string, kind: DigestKind, task: Task): Promise<string> {
  const stamp = await stampFile(path);
  const memo = stamp && (await readRecord(memoPath(path, kind)));
  if (memo && memo.stamp === stamp.text && typeof memo.digest === "string") return memo.digest;

  const isOldEnough = stamp && Math.abs(Date.now() - stamp.changedAt) > CLOCK_TICK_MS;
  const digest = await hashFile(path, kind, task);
  if (isOldEnough) await writeMemo(path, kind, stamp.text, digest);
  return digest;
}

/** Whether `path` exists and has the listed content. */
export async function isListedFile(path: string, file: ListedFile, task: Task): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile() || stats.size !== file.size) return false;
  const { kind, digest } = listedDigest(file);
  return (await digestFile(path, kind, task)) === digest;
}

/** Caches the digest of a file that has just been checked, so that it is not hashed a second time. */
export async function cacheDigest(path: string, file: ListedFile): Promise<void> {
  const stamp = await stampFile(path);
  const { kind, digest } = listedDigest(file);
  if (stamp) await writeMemo(path, kind, stamp.text, digest);
}

export function listedDigest(file: ListedFile): { kind: DigestKind; digest: string } {
  if ("sha256" in file) return { kind: "sha256", digest: file.sha256 };
  return { kind: "gitId", digest: file.gitId };
}

export async function hashFile(
  path: string,
  kind: DigestKind,
  task: Task,
  stage = `Checking ${basename(path)}`,
): Promise<string> {
  const file = await openBinaryFile(path);
  try {
    const total = file.size;
    const hash = createHash(kind === "sha256" ? "sha256" : "sha1");
    if (kind === "gitId") hash.update(`blob ${total}\0`);
    const buffer = new Uint8Array(CHUNK_BYTES);
    for (let done = 0; done < total; ) {
      task.signal?.throwIfAborted();
      const chunk = buffer.subarray(0, total - done);
      await file.read(chunk, done);
      hash.update(chunk);
      done += chunk.length;
      if (total >= MIN_PROGRESS_BYTES) task.onProgress?.({ stage, done, total, unit: "bytes" });
    }
    return hash.digest("hex");
  } finally {
    await file.close();
  }
}

/** Undefined for a file whose digest is not worth caching. */
async function stampFile(path: string) {
  const stats = await stat(path).catch(() => undefined);
  if (!stats || stats.size < MIN_CACHED_BYTES) return undefined;
  return { text: fileStamp(path), changedAt: stats.ctimeMs };
}

function memoPath(path: string, kind: DigestKind): string {
  const key = createHash("sha256").update(`${kind} ${path}`).digest("hex");
  return join(cacheHome(), "digests-v1", `${key.slice(0, 32)}.json`);
}

async function writeMemo(path: string, kind: DigestKind, stamp: string, digest: string) {
  // A read-only cache costs only the time to hash again.
  await writeAtomically(memoPath(path, kind), [JSON.stringify({ stamp, digest })]).catch(() => {});
}
