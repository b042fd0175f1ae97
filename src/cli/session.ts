import { printable } from "../report/printable.js";
import type { Task } from "../task.js";
import { showProgress } from "./progress.js";

/** 128 + SIGINT, as shells report it. */
const INTERRUPTED = 130;
/** How long the work has to notice Ctrl-C before the process ends anyway. */
const GRACE_MILLISECONDS = 600;

/** A command's link to the terminal. */
export interface Session {
  /** Ctrl-C and the progress bar, to pass to the library. */
  task: Required<Task>;
  /** The command's answer, on stdout. */
  print(text: string): void;
  /** One line on stderr. */
  note(text: string): void;
  /** A warning on stderr, once however often it is given. */
  warn(warning: string): void;
  /** Runs a write that Ctrl-C must not cut short. */
  save<Result>(write: () => Promise<Result>): Promise<Result>;
}

export async function runSession(work: (session: Session) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const progress = showProgress(process.stderr);
  const warned = new Set<string>();
  let saving: Promise<unknown> = Promise.resolve();

  function note(text: string): void {
    progress.clear();
    process.stderr.write(`${printable(text)}\n`);
  }

  process.on("SIGINT", () => {
    if (signal.aborted) return;
    controller.abort();
    note("Stopping.");
    process.exitCode = INTERRUPTED;
    const exit = () => process.exit(INTERRUPTED);
    setTimeout(() => saving.then(exit, exit), GRACE_MILLISECONDS).unref();
  });

  try {
    await work({
      task: { signal, onProgress: progress.update },
      note,
      print(text) {
        signal.throwIfAborted();
        progress.clear();
        process.stdout.write(`${text}\n`);
      },
      warn(warning) {
        if (!warned.has(warning)) note(`warning: ${warning}`);
        warned.add(warning);
      },
      save(write) {
        signal.throwIfAborted();
        const written = write();
        saving = written;
        return written;
      },
    });
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    progress.clear();
  }
}
