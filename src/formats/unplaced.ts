// Work is written under a temporary name, and then takes its place. Once finished, it is never
// deleted: what cannot take its place is kept, and the error says where.
import { randomUUID } from "node:crypto";
import { rename } from "node:fs/promises";
import { join, parse, resolve } from "node:path";
import { EnvironmentError, InputError } from "../errors.js";

export function temporaryName(): string {
  return `.residprobe-${randomUUID()}`;
}

/** Whether a run made this name. A user's own may start in the same way. */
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

/** Brings finished work into sight beside `path`, if it can be moved. Returns the error to throw. */
export async function keepBeside(path: string, temporary: string, error: unknown): Promise<Error> {
  const beside = keptPath(path);
  return rename(temporary, beside).then(
    () => withKept(error, beside),
    () => withKept(error, temporary),
  );
}
