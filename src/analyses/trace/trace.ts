import type { Dataset } from "../../data/dataset.js";
import type { Model } from "../../model/types.js";
import { parseOptions } from "../../options.js";
import { findAnswerTokens } from "../answers.js";
import { describeFolds, summariseData } from "../design.js";
import { loadingOptions, withModel, withThreadsOf } from "../models.js";
import { TRACE_OPTIONS, type TraceOptions } from "../options.js";
import { envelope } from "../result.js";
import { collectWarnings } from "../warnings.js";
import { attribute } from "./attribution.js";
import { followHeads } from "./follow-heads.js";
import { readDirection, readLayers } from "./lens.js";
import { patchLayers } from "./patching.js";
import { planTrace } from "./plan.js";
import { probeLayers } from "./probes.js";
import type { TracedLayer, TraceResult } from "./result.js";
import { describeLayer } from "./summary.js";

/** Shows which heads, MLPs and tokens carry a probe's signal, and where the answer changes. */
export async function trace(dataset: Dataset, given?: TraceOptions): Promise<TraceResult> {
  const options = parseOptions(TRACE_OPTIONS, given);
  const loading = loadingOptions(options, [options.model]);
  const { design, forModel } = planTrace(dataset, options);
  const warnings = collectWarnings(design.warnings, options.onWarning);

  async function traceOn(model: Model): Promise<TraceResult> {
    model.tokenizer.warnings(dataset.rows).forEach(warnings.add);
    const plan = forModel(model.tokenizer);
    const { task } = plan;
    const answerTokens = findAnswerTokens(plan.question, model.tokenizer);
    const { accuracies, targets, means } = await probeLayers(plan, model, options.layers);
    const { splits, sums } = await attribute(plan, model, targets);
    const followed = await followHeads(plan, model, splits, sums);
    const { behaviour, patching } = await patchLayers(plan, model, answerTokens);

    const layers: TracedLayer[] = [];
    for (const [index, { target, attribution }] of splits.entries()) {
      const { layer, accuracy, interval } = target;
      const direction = await readDirection(model, target.direction, task.quiet);
      const traced = { layer, accuracy, interval, attribution, ...followed[index], direction };
      layers.push({ ...traced, sentence: describeLayer(traced) });
    }
    return {
      ...envelope("trace", warnings.all),
      data: summariseData(design),
      model: model.info,
      settings: {
        ...plan.read,
        seed: design.seed,
        foldScheme: describeFolds(design),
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
