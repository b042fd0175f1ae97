import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { text } from "node:stream/consumers";

/** How the two files that `extract` writes begin. */
const OPENINGS = [
  /^.NUMPY.{4}\{'descr': '<f4', 'fortran_order': False, 'shape': \(\d+, \d+, \d+\)/s,
  /^.{8}\{"__metadata__":\{"format":"residprobe-residuals"/s,
];

/** Whether `path` holds residuals as `extract` writes them, which another run may replace. */
export async function holdsResiduals(path: string): Promise<boolean> {
  try {
    if (!(await stat(path)).isFile()) return false;
    const opening = await text(createReadStream(path, { end: 127, encoding: "latin1" }));
    return OPENINGS.some((pattern) => pattern.test(opening));
  } catch {
    return false;
  }
}
