import { setTimeout } from "node:timers/promises";
import { EnvironmentError } from "../errors.js";

const RETRY_WAITS_MS = [1000, 2000, 4000];
const LONGEST_WAIT_MS = 120_000;

/** A failure that may pass: a broken connection or a busy server. */
export class TransientError extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Repeats `attempt` after transient failures. The count starts again whenever `headway` grows. */
export async function withRetries<T>(
  subject: string,
  signal: AbortSignal | undefined,
  attempt: () => Promise<T>,
  headway: () => number = () => 0,
): Promise<T> {
  let furthest = headway();
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      if (headway() > furthest) {
        furthest = headway();
        failures = 0;
      }
      const failure = `Cannot fetch ${subject}: ${error.message}.`;
      if (error.retryAfterMs > LONGEST_WAIT_MS) {
        const minutes = Math.ceil(error.retryAfterMs / 60_000);
        throw new EnvironmentError(`${failure} It asks you to try again in ${minutes} minutes.`);
      }
      if (failures === RETRY_WAITS_MS.length) {
        throw new EnvironmentError(
          `${failure} Check the network, and HTTPS_PROXY if you need a proxy, then run the ` +
            "command again: it continues where it stopped.",
        );
      }
      await pause(Math.max(RETRY_WAITS_MS[failures], error.retryAfterMs), signal);
    }
  }
}

/** Waits, or throws the signal's own reason. */
export async function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
