/** Copies the chosen rows of a [row, width] array into a new one. */
export function gatherRows(
  from: Float32Array,
  rows: ArrayLike<number>,
  width: number,
): Float32Array {
  const gathered = new Float32Array(rows.length * width);
  for (let i = 0; i < rows.length; i++) gathered.set(rowOf(from, rows[i], width), i * width);
  return gathered;
}

/** The reverse of `gatherRows`. */
export function scatterRows(
  gathered: Float32Array,
  rows: ArrayLike<number>,
  to: Float32Array,
): void {
  const width = gathered.length / rows.length;
  for (let i = 0; i < rows.length; i++) to.set(rowOf(gathered, i, width), rows[i] * width);
}

export function rowOf(values: Float32Array, row: number, width: number): Float32Array {
  return values.subarray(row * width, (row + 1) * width);
}

export function meanOfRows(values: Float32Array, width: number): Float32Array {
  const sums = new Float64Array(width);
  for (let start = 0; start < values.length; start += width) {
    for (let i = 0; i < width; i++) sums[i] += values[start + i];
  }
  return new Float32Array(sums.map((sum) => (sum * width) / values.length));
}

export function sumOf(values: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

/** Subtracts from each row its own mean. */
export function centerRows(values: Float32Array, width: number): void {
  for (let start = 0; start < values.length; start += width) {
    const mean = sumOf(values.subarray(start, start + width)) / width;
    for (let i = start; i < start + width; i++) values[i] -= mean;
  }
}
