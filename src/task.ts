import { z } from "zod";
import { callback, expecting } from "./options.js";

/** How far one stage of long work has come. */
export interface Progress {
  /** What is happening, in words for the user: "Downloading gpt2". */
  stage: string;
  done: number;
  total: number;
  unit: "bytes" | "steps";
}

/** Options that every long-running call takes. */
export const TASK_OPTIONS = z.strictObject({
  signal: expecting("an AbortSignal", z.instanceof(AbortSignal)).optional(),
  onProgress: callback<(progress: Progress) => void>().optional(),
});

export type Task = z.input<typeof TASK_OPTIONS>;

/** Progress is reported at most once in this many rows, cells or characters. */
const MIN_STEP = 10_000;

/** Starts a stage. The function that it returns reports progress, and is cheap to call per row. */
export function startStage({ signal, onProgress }: Task, stage: string, total: number) {
  let due = 0;
  function advance(done: number): void {
    if (done < due) return;
    due = Math.min(total, done + Math.max(MIN_STEP, total / 100));
    onProgress?.({ stage, done, total, unit: "steps" });
    signal?.throwIfAborted();
  }
  advance(0);
  return advance;
}

/** As `items.map`, with progress. An item counts as `weight` steps. */
export function mapInStage<Item, Result>(
  task: Task,
  stage: string,
  items: readonly Item[],
  convert: (item: Item, index: number) => Result,
  weight = 1,
): Result[] {
  const advance = startStage(task, stage, items.length * weight);
  return Array.from(items, (item, index) => {
    const result = convert(item, index);
    advance((index + 1) * weight);
    return result;
  });
}
