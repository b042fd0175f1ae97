import { setImmediate } from "node:timers/promises";
import type { Task } from "../task.js";

/** A caller's task, in the ways that a study uses it. */
export interface Pacing {
  /** For a model, which reports its own progress. */
  forwarded: Task;
  /** For work that is part of a step: it can be cancelled, and reports nothing. */
  quiet: Task;
  /** Reports progress, lets the event loop turn, and rejects if the task was cancelled. */
  step(stage: string, done: number, total: number): Promise<void>;
}

export function pace({ signal, onProgress }: Task): Pacing {
  signal?.throwIfAborted();
  return {
    forwarded: { signal, onProgress },
    quiet: { signal },
    async step(stage, done, total) {
      onProgress?.({ stage, done, total, unit: "steps" });
      await setImmediate();
      signal?.throwIfAborted();
    },
  };
}
