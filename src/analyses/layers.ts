import { InputError } from "../errors.js";
import type { ExtractOptions } from "../model/options.js";
import { parseSite } from "../model/readout.js";
import type { Position } from "../model/text/positions.js";
import type { Residuals } from "../model/types.js";
import { type DenseRows, type Features, prepareFeatures } from "../stats/index.js";

/** The residuals of one layer at one position, as windows on the array that holds them all. */
export interface LayerResiduals {
  layer: number;
  position: Position | null;
  rows: DenseRows;
  decoys?: DenseRows;
}

type Layered = Pick<Residuals, "values" | "shape" | "layers"> & Pick<LayerResiduals, "position">;

/** Position by position, then layer by layer. Prompts after the first `rowCount` are decoys. */
export function splitLayers(residuals: readonly Layered[], rowCount: number): LayerResiduals[] {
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

export function featuresOf({ rows, decoys }: LayerResiduals): Features {
  return prepareFeatures(rows, { decoys });
}

type ReadingOptions = Pick<ExtractOptions, "layers" | "site" | "center" | "tokens"> & {
  position?: Position | null;
};

/** For residuals that are read in one fixed way: an option may repeat that way, but not change it. */
export function requireReading(
  options: ReadingOptions,
  fixed: ReadingOptions,
  owner: string,
): void {
  const spelled = options.site === undefined ? undefined : parseSite(options.site);
  const asked: [keyof ReadingOptions, unknown][] = [
    ["layers", options.layers],
    ["layers", spelled?.layer],
    ["position", options.position],
    ["site", spelled?.site],
    ["center", options.center],
    ["tokens", options.tokens],
  ];
  for (const [key, given] of asked) {
    const wanted = fixed[key] ?? undefined;
    if (given === undefined || wanted === undefined || isSame(given, wanted)) continue;
    throw new InputError(
      `${owner} is read with ${key} ${wanted}, not ${given}. Leave --${key} out.`,
    );
  }
}

/** The position -1 is `last`. */
function isSame(a: unknown, b: unknown): boolean {
  return String(a === -1 ? "last" : a) === String(b === -1 ? "last" : b);
}
