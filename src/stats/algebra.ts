import { addProduct, type Matrix } from "../native/matrix.js";

export function zeros(rows: number, columns: number): Matrix {
  const data = new Float64Array(rows * columns);
  return { data, rows, columns, rowStride: columns, columnStride: 1 };
}

export function asRow(data: Float64Array): Matrix {
  return { data, rows: 1, columns: data.length, rowStride: data.length, columnStride: 1 };
}

/** A copy of the vectors, one to a row. */
export function stack(vectors: readonly Float64Array[]): Matrix {
  const stacked = zeros(vectors.length, vectors[0].length);
  for (const [row, vector] of vectors.entries()) stacked.data.set(vector, row * stacked.columns);
  return stacked;
}

export function copyOf(matrix: Matrix): Matrix {
  return { ...matrix, data: matrix.data.slice() };
}

/** A view of one row, of a matrix whose column stride is 1. */
export function rowOf({ data, columns, rowStride }: Matrix, row: number): Float64Array {
  return data.subarray(row * rowStride, row * rowStride + columns);
}

export function transposed({ data, rows, columns, rowStride, columnStride }: Matrix): Matrix {
  return { data, rows: columns, columns: rows, rowStride: columnStride, columnStride: rowStride };
}

/** A view of `rows` by `columns` cells, from the cell at `top`, `left`. */
export function block(
  of: Matrix,
  top: number,
  left: number,
  rows: number,
  columns: number,
): Matrix {
  const { rowStride, columnStride } = of;
  const data = of.data.subarray(top * rowStride + left * columnStride);
  return { data, rows, columns, rowStride, columnStride };
}

/** Copies the chosen rows to the top of `buffer`, and returns that part of it. */
export function pickRows(source: Matrix, rows: readonly number[], buffer: Matrix): Matrix {
  for (const [i, row] of rows.entries()) buffer.data.set(rowOf(source, row), i * buffer.rowStride);
  return block(buffer, 0, 0, rows.length, source.columns);
}

export function product(left: Matrix, right: Matrix): Matrix {
  const result = zeros(left.rows, right.columns);
  addProduct(result, left, right);
  return result;
}

const GRAM_BAND = 192;

/** `sum += factor * rowsᵀ rows`, on and below the diagonal. Cells above it mean nothing. */
export function addLowerGram(sum: Matrix, rows: Matrix, factor = 1): void {
  const columns = transposed(rows);
  for (let top = 0; top < sum.rows; top += GRAM_BAND) {
    const height = Math.min(GRAM_BAND, sum.rows - top);
    addProduct(
      block(sum, top, 0, height, top + height),
      block(columns, top, 0, height, rows.rows),
      block(rows, 0, 0, rows.rows, top + height),
      factor,
    );
  }
}

/** Adds `amount` to the first `count` cells of the diagonal. */
export function addToDiagonal(matrix: Matrix, amount: number, count = matrix.rows): void {
  for (let i = 0; i < count; i++) matrix.data[i * (matrix.rowStride + 1)] += amount;
}

export function dot(a: Float64Array, b: Float64Array, length = a.length): number {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += a[i] * b[i];
  return sum;
}

/** `sum += factor * vector`, over the first `length` cells. */
export function addScaled(
  sum: Float64Array,
  vector: Float64Array,
  factor: number,
  length = sum.length,
): void {
  for (let i = 0; i < length; i++) sum[i] += factor * vector[i];
}

export function scale(vector: Float64Array, factor: number): void {
  for (let i = 0; i < vector.length; i++) vector[i] *= factor;
}
