import {
  createProbe,
  type LinearFit,
  principalComponents,
  type ShuffleTest,
  shuffleTest,
} from "../../stats/index.js";
import { rounded } from "../../wording/format.js";
import { featuresOf, type Reading } from "../layers.js";
import type { Plan } from "../plan.js";
import type { Draws } from "./draws.js";
import { completeFigures, type Measurement, measure, type OutputControls } from "./measure.js";
import type { Projection } from "./result.js";

/** All that one layer's features give, so that they need not be kept. */
export interface ProbedLayer extends Measurement {
  reading: Reading;
  shuffled: ShuffleTest;
  projection: Projection;
  /** On every row. */
  fit: LinearFit;
}

export async function probeLayer(
  { design, transfers, probe: kind, task }: Plan,
  { shuffles, plotted }: Draws,
  controls: OutputControls,
  reading: Reading,
): Promise<ProbedLayer> {
  const features = featuresOf(reading);
  const probe = createProbe(kind, features, design.labels, task.quiet);
  const measured = await measure(probe, design, transfers, reading.decoys !== undefined);
  const { points, explained } = await principalComponents(features, task.quiet);
  const along = (axis: number) => plotted.map((row) => rounded(points[row][axis]));
  return {
    ...measured,
    figures: await completeFigures(probe, design, measured, controls),
    reading,
    shuffled: await shuffleTest(features, shuffles, task.quiet),
    projection: { x: along(0), y: along(1), explained },
    fit: await probe.fit(),
  };
}
