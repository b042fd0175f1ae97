import { constants } from "node:os";
import { setImmediate } from "node:timers/promises";
import { isKept } from "../../formats/atomic-write.js";
import { reportFailure } from "./session.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Delays the exit on Ctrl-C until `write` has finished or cleaned up, and aborts its signal meanwhile.
 * At all other times nothing listens, so the system ends the process at once, even in the middle
 * of synchronous work. The caches stay valid when that happens.
 */
export async function uninterrupted<Result>(
  write: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const hold = (name: NodeJS.Signals) => controller.abort(name);
  for (const name of SIGNALS) process.on(name, hold);
  let failure: unknown;
  try {
    return await write(controller.signal);
  } catch (error) {
    failure = error;
    throw error;
  } finally {
    // A signal that is already waiting is delivered within one whole turn of the event loop.
    await setImmediate();
    await setImmediate();
    for (const name of SIGNALS) process.off(name, hold);
    const received: NodeJS.Signals | undefined = controller.signal.reason;
    if (received && isKept(failure)) reportFailure(failure);
    // The code that shells report for a signal.
    if (received) process.exit(128 + constants.signals[received]);
  }
}
