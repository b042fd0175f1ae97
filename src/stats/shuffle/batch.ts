import type { Matrix } from "../../native/matrix.js";
import type { Shuffles } from "./draw.js";

/** Some neighbouring columns of the shuffles: as many as stay in the processor's cache together. */
export class Batch {
  constructor(
    readonly shuffles: Shuffles,
    readonly start: number,
    readonly size: number,
  ) {}

  signsOfUnit(unit: number): Int8Array {
    const offset = unit * (this.shuffles.count + 1) + this.start;
    return this.shuffles.signs.subarray(offset, offset + this.size);
  }
}

/**
 * Refits ridge regression on every fold for every shuffle in a batch. It yields held-out scores,
 * [rows, shuffles], for rows in the order of `shuffles.folds`, each valid until the next.
 */
export type Refit = (batch: Batch) => AsyncGenerator<{ rows: number[]; scores: Matrix }>;
