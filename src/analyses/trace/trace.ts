import type { z } from "zod";
import type { Dataset } from "../../data/dataset.js";
import type { Model } from "../../model/types.js";
import { findAnswerTokens } from "../answers.js";
import { summariseData, summariseFolds } from "../design.js";
import { loadingOptions, withModel, withThreadsOf } from "../models.js";
import type { TRACE_OPTIONS } from "../options.js";
import type { Warn } from "../plan.js";
import type { Findings } from "../result.js";
import { attribute } from "./attribution.js";
import { followHeads } from "./follow-heads.js";
import { readDirection, readLayers } from "./lens.js";
import { patchLayers } from "./patching.js";
import { planTrace } from "./plan.js";
import { probeLayers } from "./probes.js";
import type { TracedLayer, TraceResult } from "./result.js";

/** Shows which heads, MLPs and tokens carry a probe's signal, and where the answer changes. */
export async function runTrace(
  dataset: Dataset,
  options: z.output<typeof TRACE_OPTIONS>,
  warn: Warn,
): Promise<Findings<TraceResult>> {
  const loading = loadingOptions(options, [options.model]);
  const planFor = planTrace(dataset, options, warn);

  async function traceOn(model: Model): Promise<Findings<TraceResult>> {
    const plan = planFor(model.tokenizer);
    const { design, task } = plan;
    const answerTokens = findAnswerTokens(plan.question, model.tokenizer);
    const { accuracies, probes, means } = await probeLayers(plan, model, options.layers);
    const { decompositions, sums } = await attribute(plan, model, probes);
    const followed = await followHeads(plan, model, decompositions, sums);
    const { behaviour, patching } = await patchLayers(plan, model, answerTokens);

    const layers: Findings<TracedLayer>[] = [];
    for (const [index, { traced, attribution }] of decompositions.entries()) {
      const { layer, accuracy, interval } = traced;
      const direction = await readDirection(model, traced.direction, task.quiet);
      layers.push({ layer, accuracy, interval, attribution, ...followed[index], direction });
    }
    return {
      data: summariseData(design),
      model: model.info,
      settings: {
        ...plan.read,
        seed: design.seed,
        ...summariseFolds(design),
        isBestLayer: options.layers === undefined,
      },
      probes: accuracies,
      layers,
      behaviour,
      patching,
      lens: await readLayers(model, means, task.quiet),
    };
  }

  return withThreadsOf(loading, [options.model], () =>
    withModel(options.model, loading, options, traceOn),
  );
}
