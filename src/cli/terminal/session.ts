import { inspect } from "node:util";
import { EnvironmentError, InputError } from "../../errors.js";
import { printable, terminalText } from "../../report/printable.js";
import type { Progress, Task } from "../../task.js";
import { formatBytes } from "../../wording/units.js";
import { showProgress } from "./progress.js";

/** In bytes. The size of such a file is said before its download starts. */
const LARGE_DOWNLOAD = 20e6;

/** A command's link to the terminal. */
export interface Session {
  /** The progress bar, to pass to the library. */
  task: Task;
  /** The command's answer, on stdout. */
  print(text: string): void;
  /** One line on stderr. */
  note(text: string): void;
  /** A warning on stderr, once however often it is given. */
  warn(warning: string): void;
}

export async function runSession(work: (session: Session) => Promise<void>): Promise<void> {
  const progress = showProgress(process.stderr);
  const warned = new Set<string>();
  const announced = new Set<string>();

  function note(text: string): void {
    progress.clear();
    process.stderr.write(`${printable(text)}\n`);
  }

  function onProgress(update: Progress): void {
    const { stage, done, total } = update;
    if (stage.startsWith("Downloading") && total >= LARGE_DOWNLOAD && !announced.has(stage)) {
      announced.add(stage);
      note(`${stage}: ${formatBytes(total - done)} to fetch.`);
    }
    progress.update(update);
  }

  try {
    await work({
      task: { onProgress },
      note,
      print(text) {
        progress.clear();
        process.stdout.write(`${text}\n`);
      },
      warn(warning) {
        if (!warned.has(warning)) note(`warning: ${warning}`);
        warned.add(warning);
      },
    });
  } finally {
    progress.clear();
  }
}

/** Prints an error, with its stack only if it is a bug in residprobe. Returns the exit code. */
export function reportFailure(error: unknown): number {
  const isExplained = error instanceof InputError || error instanceof EnvironmentError;
  process.stderr.write(`error: ${terminalText(isExplained ? error.message : inspect(error))}\n`);
  return error instanceof InputError ? 2 : 1;
}
