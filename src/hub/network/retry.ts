import { setTimeout } from "node:timers/promises";
import { EnvironmentError } from "../../errors.js";
import type { Task } from "../../task.js";

const RETRY_WAITS_MS = [1000, 2000, 4000];
/** The hub counts requests in windows of five minutes. */
const MAX_WAIT_MS = 310_000;

/** A failure that is worth a retry: a broken connection or a busy server. */
export class TransientError extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export class RateLimitError extends TransientError {}

export interface RetryOptions extends Task {
  /** The count of failures starts again whenever this grows. */
  bytesDone?: () => number;
  /** Gives up at the first failure. */
  once?: boolean;
}

/** Repeats `attempt` after transient failures. */
export async function withRetries<T>(
  subject: string,
  attempt: () => Promise<T>,
  { bytesDone = () => 0, once = false, ...task }: RetryOptions,
): Promise<T> {
  let furthest = bytesDone();
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      if (bytesDone() > furthest) {
        furthest = bytesDone();
        failures = 0;
      }
      if (once || failures === RETRY_WAITS_MS.length || error.retryAfterMs > MAX_WAIT_MS) {
        throw new EnvironmentError(`Cannot fetch ${subject}: ${error.message}. ${remedy(error)}`);
      }
      const ms = Math.max(RETRY_WAITS_MS[failures], error.retryAfterMs);
      await (error instanceof RateLimitError ? countDown(ms, task) : sleep(ms, task.signal));
    }
  }
}

function remedy(error: TransientError): string {
  const minutes = Math.ceil(error.retryAfterMs / 60_000);
  const when = minutes > 1 ? `in ${minutes} minutes` : "later";
  if (error instanceof RateLimitError) {
    return `That is its rate limit, which is higher with a token. Set HF_TOKEN, or try again ${when}.`;
  }
  if (error.retryAfterMs > MAX_WAIT_MS) return `It asks you to try again ${when}.`;
  return (
    "Check the network, and HTTPS_PROXY if you need a proxy, then run the command again: " +
    "it continues where it stopped."
  );
}

async function countDown(ms: number, task: Task): Promise<void> {
  const stage = "Waiting for the hub's rate limit, which HF_TOKEN raises";
  const total = Math.ceil(ms / 1000);
  for (let done = 0; done <= total; done++) {
    task.onProgress?.({ stage, done, total, unit: "steps" });
    if (done < total) await sleep(1000, task.signal);
  }
}

/** Waits, or throws the signal's own reason. */
export async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
