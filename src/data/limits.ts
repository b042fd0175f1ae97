import { InputError } from "../errors.js";

/** The most that one data file may hold. */
export const LIMITS = {
  bytes: 128_000_000,
  "unpacked bytes": 256_000_000,
  rows: 500_000,
  lines: 2_000_000,
  columns: 1_000,
  cells: 5_000_000,
  "levels of nesting": 32,
  characters: 200_000,
} as const;

/** Refuses `subject`, a file or a place in one, when `count` is past the limit for `unit`. */
export function checkLimit(subject: string, unit: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[unit]) return;
  const limit = LIMITS[unit].toLocaleString("en-US");
  throw new InputError(
    `${subject} has more than ${limit} ${unit}, which is the limit. Keep only what you need.`,
  );
}

export function checkSize(subject: string, rows: number, columns: number): void {
  checkLimit(subject, "rows", rows);
  checkLimit(subject, "columns", columns);
  checkLimit(subject, "cells", rows * columns);
}
