import type { SavedProbe } from "../../artifacts/probe.js";
import type { Dataset } from "../../data/dataset.js";
import { invalid } from "../../errors.js";
import type { Model, ModelOptions } from "../../model/types.js";
import { eitherName, parseOptions } from "../../options.js";
import { compareModels } from "../../wording/study.js";
import { conflictAdvice, findDuplicates } from "../check/text-facts.js";
import { describeFolds, summariseData } from "../design.js";
import { findRepeat, loadingOptions, pendingModel, withThreadsOf } from "../models.js";
import { STUDY_OPTIONS, type StudyOptions } from "../options.js";
import { type Plan, planStudy } from "../plan.js";
import { type Prepared, prepareModel } from "../prepare.js";
import { envelope, withProbes } from "../result.js";
import { CONTINUATION_TOKENS } from "./controls/matched-outputs.js";
import {
  giveawayWarning,
  measureTextBaselines,
  type TextBaseline,
  wordTokens,
} from "./controls/text-baselines.js";
import { describeTransfer } from "./controls/transfer.js";
import { drawOnce } from "./draws.js";
import { examine } from "./evaluate.js";
import { importResiduals } from "./imported.js";
import type { ModelResult, StudyResult } from "./result.js";
import { type ResidualSource, runModel } from "./source.js";

/** Fits a probe on each layer of each model, runs the controls, and gives each layer a verdict. */
export async function study(dataset: Dataset, given?: StudyOptions): Promise<StudyResult> {
  const { model, models, position, positions, ...rest } = parseOptions(STUDY_OPTIONS, given);
  const options = { ...rest, positions: eitherName({ position, positions }) };
  const chosen = eitherName({ model, models }) ?? (options.residuals ? [] : ["gpt2"]);
  if (chosen.length === 0 && !options.residuals) throw invalid("models", "at least one", chosen);
  const loading = loadingOptions(options, chosen);
  return withThreadsOf(loading, chosen, () => runStudy(dataset, chosen, loading, options));
}

async function runStudy(
  dataset: Dataset,
  given: readonly (Model | string)[],
  modelOptions: ModelOptions,
  options: StudyOptions,
): Promise<StudyResult> {
  const plan = planStudy(dataset, options);
  const { design, task, warnings } = plan;
  const conflicts = conflictAdvice(findDuplicates(design));
  if (conflicts) warnings.add(conflicts);
  const imported = options.residuals
    ? await importResiduals(plan, options.residuals, options, given.length > 0)
    : null;

  // All that the text alone can say, of any model, comes before the wait for the first.
  const prepared: Prepared[] = [];
  for (const next of given) {
    prepared.push(await prepareModel(plan, await pendingModel(next, modelOptions, task.forwarded)));
  }
  const first = await measureTextBaselines(
    plan,
    imported ? wordTokens(dataset) : prepared[0].tokens,
  );
  const giveaway = giveawayWarning(first);
  if (giveaway) warnings.add(giveaway);

  const draws = drawOnce(design);
  const models: ModelResult[] = [];
  const probes: SavedProbe[][] = [];
  async function add(own: Plan, subject: ResidualSource, baselines: TextBaseline[]): Promise<void> {
    const sameAs = findRepeat(subject, models, warnings);
    const examined = await examine(own, draws, subject, baselines);
    models.push({ ...examined.result, sameAs });
    probes.push(examined.probes);
  }

  if (imported) await add(plan, imported, first);
  for (const next of prepared) {
    const baselines = models.length === 0 ? first : await measureTextBaselines(plan, next.tokens);
    await next.model.use(async (model) => add(next.plan, await runModel(next, model), baselines));
  }

  const positions = models.flatMap(({ layers }) => layers.map(({ position }) => position));
  const result = {
    ...envelope("study", warnings.all),
    data: summariseData(design),
    settings: {
      probe: plan.probe,
      seed: design.seed,
      positions: [...new Set(positions)],
      folds: design.folds.count,
      foldScheme: describeFolds(design),
      shuffles: draws.shuffles.count,
      continuationTokens: CONTINUATION_TOKENS,
    },
    models,
    comparison: compareModels(models),
    transfer: plan.transfers.map(describeTransfer),
    prompts: dataset.rows.map(({ id, text, label, group }) => ({ id, text, label, group })),
    decoys: dataset.decoys.map(({ id, text, group }) => ({ id, text, group })),
    plotted: draws.plotted,
  };
  return withProbes(result, probes);
}
