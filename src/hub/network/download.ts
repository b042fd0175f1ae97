import { appendFile, mkdir, open, rm, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { EnvironmentError } from "../../errors.js";
import { renameWithRetry } from "../../formats/atomic-write.js";
import { fileError } from "../../formats/file-errors.js";
import type { Task } from "../../task.js";
import { cacheDigest, hashFile, isListedFile, listedDigest } from "../checksum.js";
import { fileBytes } from "../folders.js";
import type { ListedFile } from "../manifest.js";
import { LOCK_SUFFIX, PARTIAL_SUFFIX } from "../store.js";
import { type Connection, type FetchSubject, type Response, withConnection } from "./http.js";
import { withLock } from "./lock.js";
import { TransientError, withRetries } from "./retry.js";

interface Download extends FetchSubject {
  /** Relative to the hub's address. */
  remotePath: string;
  target: string;
  file: ListedFile;
}

/** Fetches one file. It appears at `target` only once it is whole and its digest is right. */
export async function downloadFile(download: Download, task: Task): Promise<void> {
  const { target, file } = download;
  const onWait = async () => report(download, await fileBytes(target + PARTIAL_SUFFIX), task);
  try {
    await withConnection(download, task.signal, async (connection) => {
      await mkdir(dirname(target), { recursive: true });
      await withLock(target + LOCK_SUFFIX, { signal: task.signal, onWait }, async () => {
        // Another process may have fetched it while this one waited.
        if (!(await isListedFile(target, file, task))) await install(connection, download, task);
      });
    });
  } catch (error) {
    throw fileError(error, "write", target);
  }
}

async function install(connection: Connection, download: Download, task: Task): Promise<void> {
  const { subject, target, file } = download;
  const partial = target + PARTIAL_SUFFIX;
  const { kind, digest } = listedDigest(file);
  // A second try starts from nothing, in case a crash damaged the partial file.
  for (let tries = 0; tries < 2; tries++) {
    await fill(connection, download, task);
    if ((await hashFile(partial, kind, task, `Checking ${subject}`)) === digest) {
      await renameWithRetry(partial, target);
      return cacheDigest(target, file);
    }
    await rm(partial);
  }
  throw new EnvironmentError(
    `${subject} arrived twice with the wrong checksum, and was thrown away. ` +
      "Something on the way changes it: check HF_ENDPOINT and any proxy.",
  );
}

/** Brings the partial file to its full length, continuing from what it holds. */
async function fill(connection: Connection, download: Download, task: Task): Promise<void> {
  const { subject, remotePath, file } = download;
  const partial = download.target + PARTIAL_SUFFIX;
  await appendFile(partial, "");
  let done = await fileBytes(partial);
  await checkSpace(download, file.size - done);

  const handle = await open(partial, "r+");
  async function transfer() {
    if (done >= file.size) return;
    report(download, done, task);
    const response = await connection.get(remotePath, done ? { range: `bytes=${done}-` } : {});
    const start = firstByte(response);
    if (start !== done) {
      done = 0;
      await handle.truncate();
    }
    if (start !== done) throw new TransientError("the server sent the wrong part of the file");
    for await (const chunk of connection.chunks(response)) {
      for (let written = 0; written < chunk.length; ) {
        const { bytesWritten } = await handle.write(chunk, written, chunk.length - written, done);
        written += bytesWritten;
        done += bytesWritten;
      }
      // More than was listed: stop here, and let the digest reject it.
      if (done > file.size) return;
      report(download, done, task);
    }
    if (done < file.size) throw new TransientError("the server stopped before the end of the file");
  }
  try {
    await withRetries(subject, transfer, { ...task, bytesDone: () => done });
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Where a response's body starts in the file. A server may ignore Range and send everything. */
function firstByte(response: Response): number {
  if (response.statusCode !== 206) return 0;
  return Number(/^bytes (\d+)-/.exec(String(response.headers["content-range"]))?.[1]);
}

async function checkSpace({ subject, target }: Download, bytes: number): Promise<void> {
  const disk = await statfs(dirname(target)).catch(() => undefined);
  // Some network drives report no figures.
  if (!disk?.blocks || disk.bavail * disk.bsize >= bytes) return;
  throw new EnvironmentError(
    `The disk is too full for ${subject}, which needs ${Math.ceil(bytes / 1e6)} MB more in ` +
      `${dirname(target)}. Free some space, or set RESIDPROBE_HOME to a folder on another drive.`,
  );
}

function report({ subject, file }: Download, done: number, task: Task): void {
  task.onProgress?.({ stage: `Downloading ${subject}`, done, total: file.size, unit: "bytes" });
}
