import type { Norm } from "../../native/addon.js";

/**
 * Moves the square root of each feature's gain out of a norm and into the matrix that reads it. The
 * product is the same, but a few large gains no longer coarsen the rounding of a whole row. Before
 * attention, that halves the error of Pythia's late blocks. Before an MLP it does not help.
 */
export function balance({ gain, bias, epsilon }: Norm): { norm: Norm; inputScales: Float32Array } {
  const inputScales = gain.map((value, i) => Math.sqrt(Math.hypot(value, bias?.[i] ?? 0)));
  const divided = (values: Float32Array): Float32Array =>
    values.map((value, i) => value / (inputScales[i] || 1));
  return { norm: { gain: divided(gain), bias: bias && divided(bias), epsilon }, inputScales };
}
