import type { Random } from "../../dist/stats/index.js";

const GROUP_SHARE = 0.7;
const LAYER_CORRELATION = 0.8;

export interface Shape {
  layers: number;
  width: number;
}

/**
 * [row, layer, width]: `signal` plus `noise` times a standard normal. 70% of the noise's variance
 * comes from the row's group, and any two layers' noise has a correlation of 0.8.
 */
export function simulateResiduals(
  { normal }: Random,
  groups: readonly number[],
  { layers, width }: Shape,
  signal: (row: number, layer: number, column: number) => number,
  noise = 1,
): Float32Array {
  function draw(): Float64Array {
    const ofGroups = new Float64Array((Math.max(...groups) + 1) * width).map(normal);
    return new Float64Array(groups.length * width).map((_, cell) => {
      const ofGroup = ofGroups[groups[Math.floor(cell / width)] * width + (cell % width)];
      return mix(GROUP_SHARE, ofGroup, normal());
    });
  }
  const common = draw();
  const values = new Float32Array(groups.length * layers * width);
  for (let layer = 0; layer < layers; layer++) {
    draw().forEach((own, cell) => {
      const [row, column] = [Math.floor(cell / width), cell % width];
      values[(row * layers + layer) * width + column] =
        signal(row, layer, column) + noise * mix(LAYER_CORRELATION, common[cell], own);
    });
  }
  return values;
}

/** The two labels' means lie `effect` apart, in standard deviations of the noise. */
export function labelSignal(labels: readonly number[], effect: number, { width }: Shape) {
  return (row: number): number => (effect * (labels[row] - 0.5)) / Math.sqrt(width);
}

function mix(share: number, shared: number, own: number): number {
  return Math.sqrt(share) * shared + Math.sqrt(1 - share) * own;
}
