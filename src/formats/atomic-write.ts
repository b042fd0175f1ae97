import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileError } from "./file-errors.js";

/** Node refuses a single read or write of 2 GiB or more. */
export const MAX_TRANSFER_BYTES = 2 ** 30;

/**
 * Writes `parts` one after another, without copying them, and makes the folder if need be.
 * Whatever happens, `path` holds either what it held before or all of the new content.
 */
export async function writeAtomically(
  path: string,
  parts: readonly (string | ArrayBufferView)[],
): Promise<void> {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(temporary, transfers(parts), { flag: "wx" });
    await rename(temporary, path);
  } catch (error) {
    // The first failure is the one to report.
    await rm(temporary, { force: true }).catch(() => {});
    throw fileError(error, "write", path);
  }
}

function* transfers(parts: readonly (string | ArrayBufferView)[]): Generator<Uint8Array> {
  for (const part of parts) {
    const view = typeof part === "string" ? Buffer.from(part) : part;
    for (let start = 0; start < view.byteLength; start += MAX_TRANSFER_BYTES) {
      const length = Math.min(MAX_TRANSFER_BYTES, view.byteLength - start);
      yield new Uint8Array(view.buffer, view.byteOffset + start, length);
    }
  }
}
