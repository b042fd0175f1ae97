import { AsyncLocalStorage } from "node:async_hooks";
import type { Engine } from "./addon.js";
import { createEngine } from "./load.js";
import { threadCount } from "./machine.js";

/** A float64 matrix, or a part of one. Swap the sizes and the strides to transpose it. */
export interface Matrix {
  data: Float64Array;
  rows: number;
  columns: number;
  rowStride: number;
  columnStride: number;
}

/** The addon's engine, with its one method for float64. That blocks until it is done. */
interface Multiplier extends Engine {
  addProduct(sum: Matrix, left: Matrix, right: Matrix, factor: number): void;
}

/** One engine for each thread limit. Idle threads sleep, and do not keep the process alive. */
const engines = new Map<number | undefined, Multiplier>();
const threadLimit = new AsyncLocalStorage<number>();

/** Runs `work` with at most `threads` threads for its products. Undefined sets no limit. */
export function withThreads<Result>(threads: number | undefined, work: () => Result): Result {
  const isLimited = threads !== undefined && threadCount(threads) !== threadCount();
  return isLimited ? threadLimit.run(threadCount(threads), work) : work();
}

/** `sum += factor * left * right`. `sum` has a column stride of 1 and shares no cell with the others. */
export function addProduct(sum: Matrix, left: Matrix, right: Matrix, factor = 1): void {
  const threads = threadLimit.getStore();
  const engine = engines.get(threads) ?? (createEngine(threadCount(threads)) as Multiplier);
  engines.set(threads, engine);
  engine.addProduct(sum, left, right, factor);
}
