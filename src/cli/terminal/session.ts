import { inspect } from "node:util";
import { EnvironmentError, InputError } from "../../errors.js";
import { printable, terminalText } from "../../report/printable.js";
import type { Task } from "../../task.js";
import { showProgress } from "./progress.js";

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

  function note(text: string): void {
    progress.clear();
    process.stderr.write(`${printable(text)}\n`);
  }

  try {
    await work({
      task: { onProgress: progress.update },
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
