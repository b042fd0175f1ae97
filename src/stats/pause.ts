import { setImmediate } from "node:timers/promises";
import type { Task } from "../task.js";

/** Await between steps of long work. It throws once the task is aborted. */
export type Pause = () => Promise<void>;

const LONGEST_RUN_MS = 50;

/** An abort can only arrive while the event loop turns, so let it turn now and then. */
export function createPause({ signal }: Task = {}): Pause {
  let resumed = performance.now();
  return async () => {
    if (performance.now() - resumed > LONGEST_RUN_MS) {
      await setImmediate();
      resumed = performance.now();
    }
    signal?.throwIfAborted();
  };
}
