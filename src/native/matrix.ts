import { AsyncLocalStorage } from "node:async_hooks";
import type { Engine } from "./addon.js";
import { createEngine } from "./load.js";
import { threadCount } from "./threads.js";

/** A float64 matrix, or a window on one. Swap the sizes and the strides to transpose it. */
export interface Matrix {
  data: Float64Array;
  rows: number;
  columns: number;
  rowStride: number;
  columnStride: number;
}

/** By their number of threads, which sleep when idle and do not keep the process alive. */
const engines = new Map<number | undefined, Engine>();
const threadLimit = new AsyncLocalStorage<number>();

/** Runs `work` with at most `threads` threads for its products. Undefined sets no limit. */
export function withThreads<Result>(threads: number | undefined, work: () => Result): Result {
  const isLimited = threads !== undefined && threadCount(threads) !== threadCount();
  return isLimited ? threadLimit.run(threadCount(threads), work) : work();
}

/** `sum += factor * left * right`. `sum` has a column stride of 1 and shares no cell with the others. */
export function addProduct(sum: Matrix, left: Matrix, right: Matrix, factor = 1): void {
  const threads = threadLimit.getStore();
  const engine = engines.get(threads) ?? createEngine(threadCount(threads));
  engines.set(threads, engine);
  engine.addProduct(sum, left, right, factor);
}
