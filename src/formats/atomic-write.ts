import { randomUUID } from "node:crypto";
import { mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError } from "../errors.js";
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
  // A rename replaces whatever is there, so follow a link, spare a device and keep permissions.
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  if (existing && !existing.isFile()) {
    throw new InputError(`Cannot write ${path}: it is a folder or a device. Give a file's name.`);
  }
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(temporary, transfers(parts), { flag: "wx", mode: existing?.mode });
    await rename(temporary, target);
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
