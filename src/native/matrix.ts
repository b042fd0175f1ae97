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

/** Started on first use. Its threads sleep when idle, and do not keep the process alive. */
let engine: Engine | undefined;

/** `sum += factor * left * right`. `sum` has a column stride of 1 and shares no cell with the others. */
export function addProduct(sum: Matrix, left: Matrix, right: Matrix, factor = 1): void {
  engine ??= createEngine(threadCount());
  engine.addProduct(sum, left, right, factor);
}
