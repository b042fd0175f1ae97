import { lstat, mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { fileError, notAFile } from "./file-errors.js";
import { retryWhileHeld } from "./rename.js";
import { keepBeside, temporaryName } from "./unplaced.js";

/** Node refuses a single read or write of 2 GiB or more. */
export const MAX_TRANSFER_BYTES = 2 ** 30;

type Part = string | ArrayBufferView;

/** Writes `parts` one after another, without copying them, by way of `replaceFile`. */
export function writeAtomically(
  path: string,
  parts: Iterable<Part>,
  check?: () => void,
): Promise<void> {
  return replaceFile(
    path,
    (temporary, mode) => writeFile(temporary, transfers(parts), { flag: "wx", mode }),
    check,
  );
}

/**
 * Lets `write` make a temporary file with the same ending, which then takes the place of `path`,
 * unless `check` throws at that moment. `mode` is that of the file which is there now.
 * Whatever happens, `path` holds either what it held before or all of the new content.
 */
export async function replaceFile(
  path: string,
  write: (temporary: string, mode?: number) => Promise<void>,
  check?: () => void,
): Promise<void> {
  // A rename replaces whatever is there, so follow a link, spare a device and keep permissions.
  const target = await realpath(path).catch(() => path);
  const existing = await lstat(target).catch(() => undefined);
  if (existing && !existing.isFile()) throw notAFile(path);
  const temporary = join(dirname(target), temporaryName() + extname(path));
  try {
    await mkdir(dirname(target), { recursive: true });
    await write(temporary, existing?.mode);
  } catch (error) {
    // The first failure is the one to report, under the name that the user knows.
    await rm(temporary, { force: true }).catch(() => {});
    if (error instanceof Error && error.message.includes(temporary)) {
      error.message = error.message.replace(temporary, () => path);
    }
    throw fileError(error, "write", path);
  }
  try {
    await retryWhileHeld(async () => {
      check?.();
      await rename(temporary, target);
    });
  } catch (error) {
    throw await keepBeside(path, temporary, fileError(error, "write", path));
  }
}

function* transfers(parts: Iterable<Part>): Generator<Uint8Array> {
  for (const part of parts) {
    const view = typeof part === "string" ? Buffer.from(part) : part;
    for (let start = 0; start < view.byteLength; start += MAX_TRANSFER_BYTES) {
      const length = Math.min(MAX_TRANSFER_BYTES, view.byteLength - start);
      yield new Uint8Array(view.buffer, view.byteOffset + start, length);
    }
  }
}
