import { readSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { InputError } from "../errors.js";
import { MAX_TRANSFER_BYTES } from "./atomic-write.js";
import { fileError } from "./file-errors.js";

/** A file that is open for reading at any offset. */
export interface BinaryFile {
  path: string;
  size: number;
  /** Fills all of `target`, or throws. */
  read(target: Uint8Array, offset: number): Promise<void>;
  readSync(target: Uint8Array, offset: number): void;
  close(): Promise<void>;
}

export async function openBinaryFile(path: string): Promise<BinaryFile> {
  const explain = (error: unknown): never => {
    throw fileError(error, "read", path);
  };
  const handle = await open(path).catch(explain);
  const stats = await handle.stat();
  if (!stats.isFile()) {
    await handle.close();
    throw new InputError(`Cannot read ${path}: it is not a file.`);
  }
  const nextLength = (target: Uint8Array, done: number) =>
    Math.min(MAX_TRANSFER_BYTES, target.length - done);

  return {
    path,
    size: stats.size,
    async read(target, offset) {
      for (let done = 0; done < target.length; ) {
        const reading = handle.read(target, done, nextLength(target, done), offset + done);
        const { bytesRead } = await reading.catch(explain);
        if (bytesRead === 0) throw endedEarly(path);
        done += bytesRead;
      }
    },
    readSync(target, offset) {
      for (let done = 0; done < target.length; ) {
        try {
          const count = readSync(handle.fd, target, done, nextLength(target, done), offset + done);
          if (count === 0) throw endedEarly(path);
          done += count;
        } catch (error) {
          explain(error);
        }
      }
    },
    close: () => handle.close(),
  };
}

/** A range of the file, checked against its length before any memory is allocated. */
export async function readBytes(file: BinaryFile, offset: number, bytes: number): Promise<Buffer> {
  if (offset + bytes > file.size) throw endedEarly(file.path);
  const target = Buffer.allocUnsafeSlow(bytes);
  await file.read(target, offset);
  return target;
}

function endedEarly(path: string): InputError {
  return new InputError(`${path} ends too early: it is cut short or damaged.`);
}

/**
 * A string that changes whenever the file's content does, and is empty for a missing file. Copying
 * tools can preserve a file's size and modification time, but not its change time.
 */
export function fileStamp(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join(" ") : "";
}
