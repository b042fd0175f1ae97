import { addProduct, type Matrix } from "../native/matrix.js";
import type { Task } from "../task.js";
import {
  addScaled,
  asRow,
  block,
  dot,
  product,
  scale,
  stack,
  transposed,
  zeros,
} from "./algebra.js";
import { asDense, type DenseDesignMatrix, ROWS_AT_ONCE } from "./features/dense-design.js";
import type { Features } from "./features/design.js";
import { range } from "./numbers.js";
import { createPause, type Pause } from "./pause.js";
import { createRandom } from "./random.js";

/** Components that need more steps than this hold nearly the same variance, and any mix serves. */
const MAX_STEPS = 1000;
const SETTLED = 1e-14;

export interface PrincipalComponents {
  points: [number, number][];
  decoyPoints: [number, number][];
  /** Each component's share of the variance. */
  explained: [number, number];
}

/** Rows and decoys on the first two principal components of the rows. */
export async function principalComponents(
  features: Features,
  task?: Task,
): Promise<PrincipalComponents> {
  const { design, decoyDesign } = asDense(features);
  const pause = createPause(task);
  const width = design.columns - 1;
  const scatter = zeros(width, width);
  for (let top = 0; top < design.rows; top += ROWS_AT_ONCE) {
    const rows = block(design.matrix, top, 0, Math.min(ROWS_AT_ONCE, design.rows - top), width);
    addProduct(scatter, transposed(rows), rows);
    await pause();
  }
  const total = range(width).reduce((sum, j) => sum + scatter.data[j * (width + 1)], 0) || 1;

  const first = await takeLargest(scatter, 1, pause);
  const second = await takeLargest(scatter, 2, pause);
  const axes = transposed(stack([first.axis, second.axis]));
  function project({ matrix, rows }: DenseDesignMatrix): [number, number][] {
    const { data } = product(block(matrix, 0, 0, rows, width), axes);
    return range(rows).map((row) => [data[2 * row], data[2 * row + 1]]);
  }
  return {
    points: project(design),
    decoyPoints: project(decoyDesign),
    explained: [first.variance / total, second.variance / total],
  };
}

/** Finds the leading eigenvector by power iteration, and removes it from `scatter`. */
async function takeLargest(scatter: Matrix, seed: number, pause: Pause) {
  let axis: Float64Array = Float64Array.from({ length: scatter.rows }, createRandom(seed).normal);
  let variance = 0;
  for (let step = 0; step < MAX_STEPS; step++) {
    const last = axis;
    axis = product(asRow(last), scatter).data;
    variance = Math.sqrt(dot(axis, axis));
    scale(axis, 1 / (variance || 1));
    addScaled(last, axis, -1);
    if (dot(last, last) < SETTLED) break;
    await pause();
  }
  addProduct(scatter, transposed(asRow(axis)), asRow(axis), -variance);
  return { axis, variance };
}
