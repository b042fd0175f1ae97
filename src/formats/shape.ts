import { invalid } from "../errors.js";

/** NumPy's own limit. */
const MAX_DIMENSIONS = 64;

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function isShape(value: unknown): value is number[] {
  return Array.isArray(value) && value.length <= MAX_DIMENSIONS && value.every(isCount);
}

export function countValues(shape: readonly number[]): number {
  return shape.reduce((count, size) => count * size, 1);
}

/** Refuses to write `length` values under a shape that holds another number of them. */
export function checkShape(name: string, shape: readonly number[], length: number): void {
  if (isShape(shape) && countValues(shape) === length) return;
  throw invalid(`the shape of ${name}`, `sizes that multiply to ${length}`, shape);
}
