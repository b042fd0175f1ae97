import type { z } from "zod";
import type { Dataset } from "../../data/dataset.js";
import type { Model } from "../../model/types.js";
import { planColumn } from "../columns.js";
import { summariseData, summariseFolds, withGuards } from "../design.js";
import { loadingOptions, withModel, withThreadsOf } from "../models.js";
import { STUDY_OPTIONS, type TRACE_OPTIONS } from "../options.js";
import type { Warn } from "../plan.js";
import type { Findings } from "../result.js";
import type { StudyResult } from "../study/result.js";
import { runStudy } from "../study/study.js";
import { attribute } from "./attribution.js";
import { followHeads } from "./follow-heads.js";
import { readDirection, readLayers } from "./lens.js";
import { patchLayers } from "./patching.js";
import { planTrace } from "./plan.js";
import { probeLayers } from "./probes.js";
import type { TracedLayer, TraceResult } from "./result.js";

/** With the study of the same data, whose verdicts the traced layers take. */
export type TraceFindings = Findings<TraceResult> & { study: Findings<StudyResult> };

/** Shows which heads, MLPs and tokens carry a probe's signal, and where the answer changes. */
export async function runTrace(
  dataset: Dataset,
  options: z.output<typeof TRACE_OPTIONS>,
  warn: Warn,
): Promise<TraceFindings> {
  const loading = loadingOptions(options, [options.model]);
  const planFor = planTrace(dataset, options, warn);

  async function traceOn(model: Model): Promise<TraceFindings> {
    const unguarded = planFor(model.tokenizer);
    const { position, answerPrompt, seed, ignore } = options;
    const answers = answerPrompt === undefined ? options.answers : unguarded.question.answers;
    const shared = { layers: options.layers, position, answers, answerPrompt, seed, ignore };
    const { task } = unguarded;
    const studying = STUDY_OPTIONS.parse({ model, ...shared, ...task.forwarded });
    // Heads can be found behind any signal, even one that the wording gives away.
    const study = await runStudy(unguarded.design.dataset, studying, warn);
    const design = study.models[0].guarded ? withGuards(unguarded.design) : unguarded.design;
    const columns = study.transfer.map(({ column }) => planColumn(design, column));
    const plan = { ...unguarded, design, columns };
    const { accuracies, probes, means } = await probeLayers(plan, model, options.layers);
    const { decompositions, sums } = await attribute(plan, model, probes);
    const followed = await followHeads(plan, model, decompositions, sums);
    const { behaviour, patching } = await patchLayers(plan, model);

    const layers: Findings<TracedLayer>[] = [];
    for (const [index, { traced, attribution }] of decompositions.entries()) {
      const { layer, accuracy, interval } = traced;
      const direction = await readDirection(model, traced.direction, task.quiet);
      const [negative, positive] = means[layer];
      const difference = positive.map((value, i) => value - negative[i]);
      const meanDifference = await readDirection(model, difference, task.quiet);
      layers.push({
        layer,
        accuracy,
        interval,
        attribution,
        ...followed[index],
        direction,
        meanDifference,
      });
    }
    return {
      study,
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
