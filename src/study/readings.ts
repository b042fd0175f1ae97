import type { Position, Residuals } from "../model/types.js";
import { type DenseRows, type Features, prepareFeatures } from "../stats/index.js";

/** The residuals of one layer at one position, as windows on the array that holds them all. */
export interface Reading {
  layer: number;
  position: Position;
  rows: DenseRows;
  decoys?: DenseRows;
}

/** Position by position, then layer by layer. Prompts after the first `rowCount` are decoys. */
export function splitLayers(residuals: readonly Residuals[], rowCount: number): Reading[] {
  return residuals.flatMap(({ values, shape: [prompts, layerCount, width], layers, position }) =>
    layers.map((layer, index) => {
      const rowStride = layerCount * width;
      const window = (first: number, rows: number): DenseRows => {
        const data = values.subarray(first * rowStride + index * width);
        return { data, rows, columns: width, rowStride };
      };
      const decoys = prompts > rowCount ? window(rowCount, prompts - rowCount) : undefined;
      return { layer, position, rows: window(0, rowCount), decoys };
    }),
  );
}

export function featuresOf({ rows, decoys }: Reading): Features {
  return prepareFeatures(rows, { decoys });
}
