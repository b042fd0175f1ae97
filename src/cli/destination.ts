import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import { InputError, invalid } from "../errors.js";
import { checkWritable } from "../formats/writable.js";
import { inputPaths, type PathArgs } from "./paths.js";

export type Destination = PathArgs & { overwrite?: boolean };

/** Refuses an `--out` that would replace an input, a file of a model's folder or their folder. */
export function protectInputs(args: Destination): void {
  if (args.overwrite && args.out === undefined) {
    throw new InputError("--overwrite needs --out. Without that, nothing is ever replaced.");
  }
  if (args.out === undefined || !existsSync(args.out)) return;
  // The system's own spelling settles links, letter case and Windows's short names.
  const out = realpathSync.native(args.out) + sep;
  for (const source of inputPaths(args)) {
    const input = realpathSync.native(source) + sep;
    const isModelFile = out.startsWith(input) && /[\\/](model|config|tokenizer)[^\\/]*.$/.test(out);
    if (input.startsWith(out) || isModelFile) {
      throw new InputError(`--out would overwrite the input ${source}. Give it another name.`);
    }
  }
}

/** Throws now what writing the file `--out` would throw after the work, or would destroy. */
export function checkOutFile(args: Destination): void {
  const { out, overwrite } = args;
  const existing = out !== undefined && existsSync(out) ? statSync(out) : undefined;
  if (existing && !existing.isFile()) {
    throw new InputError(`${out} is a folder or a device. Give --out a file's name.`);
  }
  protectInputs(args);
  if (out === undefined) return;
  if (out.trim() === "" || /[\\/]$/.test(out)) throw invalid("--out", "a file's name", out);
  checkWritable(out, dirname(out));
  if (existing && existing.size > 0 && !overwrite) {
    throw new InputError(`${out} exists. Give --out a new name, or add --overwrite to replace it.`);
  }
}
