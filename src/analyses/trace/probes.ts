import { resolveLayers } from "../../model/readout.js";
import type { Model } from "../../model/types.js";
import {
  batches,
  createProbe,
  type DenseRows,
  type Estimate,
  type LinearFit,
  range,
} from "../../stats/index.js";
import { estimate } from "../design.js";
import { featuresOf, splitLayers } from "../layers.js";
import type { TracePlan } from "./plan.js";

/** Residuals beyond this are read in further passes. */
const BYTES_AT_ONCE = 128 * 2 ** 20;

/** A layer whose probe is traced. */
export interface TracedProbe extends Estimate {
  layer: number;
  /** [row], held out. */
  scores: Float64Array;
  /** [fold]: the fit that never saw that fold. */
  fits: LinearFit[];
  /** [width], from the fit on every row. */
  direction: Float64Array;
}

interface ProbedLayers {
  accuracies: (Estimate & { layer: number })[];
  probes: TracedProbe[];
  /** [layer][label][width]: mean residuals. */
  means: Float64Array[][];
}

/** Fits the probes of `study` on the chosen layers, or on all to find the most accurate. */
export async function probeLayers(
  { design, read, task }: TracePlan,
  model: Model,
  asked?: readonly number[],
): Promise<ProbedLayers> {
  const { layers: depth, width, name } = model.info;
  const { labels, folds, dataset } = design;
  const chosen = asked && resolveLayers(asked, depth);
  const probed: ProbedLayers = { accuracies: [], probes: [], means: [] };
  const layersAtOnce = Math.ceil(BYTES_AT_ONCE / (4 * labels.length * width));

  for (const layers of batches(range(depth), layersAtOnce)) {
    const residuals = await model.extract(dataset.rows, { layers, ...read, ...task.forwarded });
    for (const reading of splitLayers([residuals], labels.length)) {
      const { layer } = reading;
      probed.means.push(meansByLabel(reading.rows, labels));
      if (chosen && !chosen.includes(layer)) continue;
      const probe = createProbe("logistic", featuresOf(reading), design.target, task.quiet);
      const { scores } = await probe.heldOut(folds.ofRow, [], design.guards);
      const measured = { layer, ...estimate(design, scores) };
      probed.accuracies.push(measured);
      await task.step(`Probing ${name}`, layer + 1, depth);
      if (!chosen && measured.accuracy <= (probed.probes[0]?.accuracy ?? -1)) continue;

      const byFold = await probe.fitFolds(folds.ofRow, design.guards);
      const fits = range(folds.count).map((fold) => byFold.get(fold) as LinearFit);
      const traced = { ...measured, scores, fits, direction: (await probe.fit()).weights };
      probed.probes = chosen ? [...probed.probes, traced] : [traced];
    }
  }
  return probed;
}

function meansByLabel({ data, columns, rowStride = columns }: DenseRows, labels: Int32Array) {
  const means = [new Float64Array(columns), new Float64Array(columns)];
  const pairs = labels.length / 2;
  for (const [row, label] of labels.entries()) {
    for (let i = 0; i < columns; i++) means[label][i] += data[row * rowStride + i] / pairs;
  }
  return means;
}
