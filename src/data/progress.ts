import type { Task } from "../task.js";

/** Rows, cells or characters. Fewer take no time worth reporting. */
const SMALLEST_STEP = 10_000;

/** Starts a stage, and returns a function to tell how far it is, cheap enough for every row. */
export function startStage({ signal, onProgress }: Task, stage: string, total: number) {
  let due = 0;
  function advance(done: number): void {
    if (done < due) return;
    due = Math.min(total, done + Math.max(SMALLEST_STEP, total / 100));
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
