import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { InputError, invalid } from "../errors.js";
import { fileError } from "../formats/file-errors.js";

/** The arguments that can name something a command reads. */
const SOURCES = ["operands", "with", "negatives", "model", "residuals", "steer"] as const;

export type Destination = { out?: string } & {
  [Key in (typeof SOURCES)[number]]?: string | readonly string[];
};

/** Refuses an `--out` that would replace an input, a file of a model's folder or their folder. */
export function protectInputs(args: Destination): void {
  if (args.out === undefined || !existsSync(args.out)) return;
  // The system's own spelling settles links, letter case and Windows's short names.
  const out = realpathSync.native(args.out) + sep;
  for (const source of SOURCES.flatMap((key) => args[key] ?? []).filter(existsSync)) {
    const input = realpathSync.native(source) + sep;
    const isModelFile = out.startsWith(input) && /[\\/](model|config|tokenizer)[^\\/]*.$/.test(out);
    if (input.startsWith(out) || isModelFile) {
      throw new InputError(`--out would overwrite the input ${source}. Give it another name.`);
    }
  }
}

/** Throws now what writing the file `--out` would throw after the work. */
export function checkOutFile(args: Destination & { out: string }): void {
  const { out } = args;
  if (out.trim() === "" || /[\\/]$/.test(out)) throw invalid("--out", "a file's name", out);
  if (existsSync(out) && !statSync(out).isFile()) {
    throw new InputError(`${out} is a folder or a device. Give --out a file's name.`);
  }
  protectInputs(args);

  let nearest = dirname(resolve(out));
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  // Only trying shows whether Windows allows a name, or a write.
  const trial = join(nearest, `.residprobe-${randomUUID()}`);
  try {
    mkdirSync(join(trial, relative(nearest, resolve(out))), { recursive: true });
  } catch (error) {
    throw fileError(error, "write", out);
  } finally {
    if (existsSync(trial)) rmSync(trial, { recursive: true });
  }
}
