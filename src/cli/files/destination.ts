import { existsSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { InputError, invalid } from "../../errors.js";
import { isKept, keptPath, replaceFile, withKept } from "../../formats/atomic-write.js";
import { isWriteFailure } from "../../formats/file-errors.js";
import { readGgufStart } from "../../formats/gguf/start.js";
import { checkWritable } from "../../formats/writable.js";
import { uninterrupted } from "../terminal/interrupt.js";
import { canonical, isInCache, isModelFile, programOwning } from "./model-folders.js";
import { inputPaths, type PathArgs } from "./paths.js";

export type Destination = PathArgs & { overwrite?: boolean };

/** Refuses an `--out` that would replace an input or a model's file, or that lies in a cache. */
export function protectInputs(args: Destination): void {
  const { out, overwrite } = args;
  if (overwrite && out === undefined) {
    throw new InputError("--overwrite needs --out. Without that, nothing is ever replaced.");
  }
  if (out === undefined) return;
  const inputs = inputPaths(args);
  const source = inputs.find((input) => canonical(input).startsWith(canonical(out)));
  if (source !== undefined) {
    throw new InputError(`--out would overwrite the input ${source}. Give it another name.`);
  }
  if (isInCache(out)) {
    throw new InputError(`${out} is in a cache of models or results. Give --out another place.`);
  }
  protectPrograms(out);
  const gguf = existsSync(out) && readGgufStart(out);
  if (gguf && gguf.architecture !== "controlvector") {
    throw new InputError(`${out} is a GGUF model. Give --out another name.`);
  }
  if (isModelFile(out, inputs)) {
    throw new InputError(`${out} is a file of a model's folder. Give --out another name.`);
  }
}

/** The folders of Ollama and LM Studio are only read. */
export function protectPrograms(out: string): void {
  const program = programOwning(out);
  if (program) {
    throw new InputError(`${out} is among the models of ${program}. Give --out another place.`);
  }
}

/** Checks before the work that the file `--out` can be written, and destroys nothing of value. */
export function checkOutFile(args: Destination): void {
  const { out } = args;
  if (out !== undefined && (out.trim() === "" || /[\\/]$/.test(out))) {
    throw invalid("--out", "a file's name", out);
  }
  checkReplacement(args);
  if (out !== undefined) checkWritable(out, dirname(out));
}

/** Throws if what is at `--out` at this moment may not be replaced. */
export function checkReplacement(args: Destination): void {
  const { out, overwrite } = args;
  const existing = out !== undefined && existsSync(out) ? statSync(out) : undefined;
  if (existing && !existing.isFile()) {
    throw new InputError(`${out} is a folder or a device. Give --out a file's name.`);
  }
  protectInputs(args);
  if (existing && existing.size > 0 && !overwrite) {
    throw new InputError(`${out} exists. Give --out a new name, or add --overwrite to replace it.`);
  }
}

/**
 * For a command whose product is a file, which `write` makes at the path that it is given.
 * A file that appeared at `--out` since `checkOutFile` is left alone, and ours is kept elsewhere.
 */
export function saveOutFile(
  args: Destination & { out: string },
  write: (path: string, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  return uninterrupted(async (signal) => {
    async function fill(temporary: string, mode?: number): Promise<void> {
      // `write` keeps the permissions of the file that it finds.
      if (mode !== undefined) await writeFile(temporary, "", { flag: "wx", mode });
      await write(temporary, signal);
    }
    try {
      await replaceFile(args.out, fill, () => checkReplacement(args));
    } catch (error) {
      if (!isWriteFailure(error)) throw error;
      throw await keepElsewhere(error, args.out, (path) => write(path, signal));
    }
  });
}

/**
 * Saves work that could not go to `out` beside it, or else in the system's temporary folder.
 * Returns the error to throw.
 */
export async function keepElsewhere(
  error: unknown,
  out: string,
  write: (path: string) => Promise<unknown>,
): Promise<unknown> {
  for (const path of [keptPath(out), keptPath(out, tmpdir())]) {
    try {
      await write(path);
      return withKept(error, path);
    } catch (second) {
      if (isKept(second)) return second;
    }
  }
  return error;
}
