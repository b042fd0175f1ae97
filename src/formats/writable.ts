import { accessSync, constants, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { InputError } from "../errors.js";
import { temporaryName } from "./atomic-write.js";
import { errorCode, fileError } from "./file-errors.js";

const FORBIDDEN = ["EACCES", "EPERM", "EROFS"];

/** `path` itself, or the nearest folder above it that exists. */
export function nearestExisting(path: string): string {
  let nearest = resolve(path);
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  return nearest;
}

/** Checks that `path` can be made or replaced inside `folder`, so that a run fails before its work. */
export function checkWritable(path: string, folder: string): void {
  const nearest = nearestExisting(folder);
  let trial: string | undefined;
  try {
    if (existsSync(path)) accessSync(path, constants.W_OK);
    // Only trying shows whether Windows allows a name, or a write.
    const name = join(nearest, temporaryName());
    mkdirSync(name);
    trial = name;
    mkdirSync(join(trial, relative(nearest, resolve(path))), { recursive: true });
  } catch (error) {
    if (!FORBIDDEN.includes(errorCode(error) ?? "")) throw fileError(error, "write", path);
    throw new InputError(`Cannot write ${path}: it or its folder is read-only. Change --out.`);
  } finally {
    if (trial) rmSync(trial, { recursive: true, force: true, maxRetries: 3 });
  }
}
