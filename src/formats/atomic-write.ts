// A file is written under a temporary name, and then renamed into place. A finished file is never
// deleted: if the rename fails, it is kept under another name, and the error says where.
import { randomUUID } from "node:crypto";
import { lstat, mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { dirname, extname, join, parse, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { EnvironmentError, InputError } from "../errors.js";
import { errorCode, fileError, notAFile } from "./file-errors.js";

/** Node refuses a single read or write of 2 GiB or more. */
export const MAX_TRANSFER_BYTES = 2 ** 30;

// On Windows a rename fails while a virus scanner or an indexer has the file open, or any file in
// the folder. Node leaves it to the caller to try again (libuv issue 2098).
const HELD = ["EPERM", "EACCES", "EBUSY"];
const MAX_WAIT_MS = 10_000;
const MAX_PAUSE_MS = 500;

type Part = string | ArrayBufferView;

/** Writes `parts` one after another, without copying them, by way of `replaceFile`. */
export function writeAtomically(
  path: string,
  parts: Iterable<Part> | AsyncIterable<Part>,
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
  // A rename replaces whatever is there, so follow a link, refuse a device and keep permissions.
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

async function* transfers(parts: Iterable<Part> | AsyncIterable<Part>): AsyncGenerator<Uint8Array> {
  for await (const part of parts) {
    const view = typeof part === "string" ? Buffer.from(part) : part;
    for (let start = 0; start < view.byteLength; start += MAX_TRANSFER_BYTES) {
      const length = Math.min(MAX_TRANSFER_BYTES, view.byteLength - start);
      yield new Uint8Array(view.buffer, view.byteOffset + start, length);
    }
  }
}

/**
 * Repeats `move` for some seconds while another program has a file open.
 * A failed `move` must change nothing.
 */
export async function retryWhileHeld<Result>(move: () => Promise<Result>): Promise<Result> {
  for (let waited = 0; ; ) {
    try {
      return await move();
    } catch (error) {
      if (waited >= MAX_WAIT_MS || !HELD.includes(errorCode(error) ?? "")) throw error;
    }
    const pause = Math.min(10 + waited, MAX_PAUSE_MS);
    await setTimeout(pause);
    waited += pause;
  }
}

/** As `rename`, but waits for a program that holds the file. Throws the system's last error. */
export function renameWithRetry(from: string, to: string): Promise<void> {
  return retryWhileHeld(() => rename(from, to));
}

export function temporaryName(): string {
  return `.residprobe-${randomUUID()}`;
}

/** Whether `temporaryName` made this name. A user's file may have the same prefix. */
export function isTemporaryName(name: string): boolean {
  return /^\.residprobe-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/.test(name);
}

/** A new path for work that was meant for `path`: NAME-kept-ID, with the same ending. */
export function keptPath(path: string, folder = parse(resolve(path)).dir): string {
  const { name, ext } = parse(resolve(path));
  return join(folder, `${name}-kept-${randomUUID().slice(0, 8)}${ext}`);
}

/** `error`, with where the finished work is: in its message, and as its `kept`. */
export function withKept(error: unknown, kept: string): Error {
  const Kind = error instanceof InputError ? InputError : EnvironmentError;
  const message = `${(error as Error).message} The finished work is kept in ${kept}`;
  return Object.assign(new Kind(message, { cause: error }), { kept });
}

export function isKept(error: unknown): boolean {
  return error instanceof Error && "kept" in error;
}

/** Renames finished work to a visible name beside `path`, if it can. Returns the error to throw. */
export async function keepBeside(path: string, temporary: string, error: unknown): Promise<Error> {
  const beside = keptPath(path);
  return rename(temporary, beside).then(
    () => withKept(error, beside),
    () => withKept(error, temporary),
  );
}
