import type { z } from "zod";
import type { SavedProbe } from "../../artifacts/probe.js";
import type { Dataset } from "../../data/dataset.js";
import { invalid } from "../../errors.js";
import { eitherName } from "../../options.js";
import { planQuestion } from "../answers.js";
import { summariseColumn } from "../columns.js";
import { findDuplicates, summariseData, summariseFolds } from "../design.js";
import { CONTINUATION_TOKENS } from "../matched-pairs.js";
import { findRepeat, loadingOptions, pendingModel, withThreadsOf } from "../models.js";
import type { STUDY_OPTIONS } from "../options.js";
import type { Plan, Warn } from "../plan.js";
import { planAnalysis } from "../plan.js";
import type { PreparedModel } from "../prepare.js";
import { ownTokens, prepareModel } from "../prepare.js";
import type { Findings } from "../result.js";
import type { BaselineInputs, ProbedBaseline } from "./baselines/index.js";
import { givesAway, probeBaselines, strongestFirst } from "./baselines/index.js";
import { wordTokens } from "./baselines/text.js";
import { planTransfers } from "./controls/transfer.js";
import { choosePlotted, evaluate } from "./evaluate.js";
import { importResiduals } from "./imported.js";
import type { ModelResult, StudyResult } from "./result.js";
import type { ResidualSource } from "./source.js";
import { runModel } from "./source.js";
/** Fits a probe on each layer of each model, runs the controls, and gives each layer a verdict. */
export async function runStudy(
  dataset: Dataset,
  { model, models, position, positions, ...rest }: z.output<typeof STUDY_OPTIONS>,
  warn: Warn,
): Promise<Findings<StudyResult>> {
  const options = { ...rest, positions: eitherName({ position, positions }) };
  const chosen = eitherName({ model, models }) ?? (options.residuals ? [] : ["gpt2"]);
  if (chosen.length === 0 && !options.residuals) throw invalid("models", "at least one", chosen);
  const loading = loadingOptions(options, chosen);
  const question = planQuestion(options.answers, options.answerPrompt);
  const plan = planAnalysis(dataset, options, warn);
  const conflicts = findDuplicates(plan.design).filter(({ conflicting }) => conflicting);
  if (conflicts.length > 0) warn({ code: "conflicts", ids: conflicts.map(({ ids }) => ids) });
  const imported = options.residuals
    ? await importResiduals(plan, options.residuals, options, chosen.length > 0)
    : null;

  // Every model's tokenizer has its say before the wait for the first model's weights.
  const { layers, site, center } = options;
  const read = {
    layers,
    site,
    center,
    positions: [...new Set(options.positions ?? ["last" as const])],
  };
  const request = { ...read, question, generates: plan.design.pairs !== null };
  const prepared: PreparedModel[] = [];
  for (const next of chosen) {
    prepared.push(
      await prepareModel(plan, await pendingModel(next, loading, plan.task.forwarded), request),
    );
  }
  return withThreadsOf(loading, chosen, () => studyEach(plan, imported, prepared));
}

async function studyEach(
  plan: Plan,
  imported: ResidualSource | null,
  prepared: readonly PreparedModel[],
): Promise<Findings<StudyResult>> {
  const { design, warn } = plan;
  const { dataset } = design;
  const plotted = choosePlotted(design);
  const models: Findings<ModelResult>[] = [];
  const probes: SavedProbe[][] = [];

  async function baselinesOn(tokensOf: BaselineInputs["tokensOf"]): Promise<ProbedBaseline[]> {
    const baselines = await probeBaselines(plan, tokensOf);
    const [best] = strongestFirst(baselines);
    if (models.length === 0 && givesAway(best))
      warn({ code: "giveaway", baseline: best.name, estimate: best });
    return baselines;
  }
  async function add(source: ResidualSource, baselines: ProbedBaseline[]): Promise<void> {
    const sameAs = findRepeat(source, models, warn);
    const evaluated = await evaluate({ ...plan, source, baselines }, plotted);
    models.push({ ...evaluated.findings, sameAs });
    probes.push(evaluated.probes);
  }
  if (imported) {
    const words = wordTokens(dataset);
    await add(imported, await baselinesOn((prompt) => words[prompt]));
  }
  for (const next of prepared) {
    const baselines = await baselinesOn((prompt) => ownTokens(next.prompts[prompt]));
    await next.model.use(async (model) => add(await runModel(plan, next, model), baselines));
  }

  const positions = models.flatMap(({ layers }) => layers.map(({ position }) => position));
  return {
    data: summariseData(design),
    shortfall: design.shortfall,
    settings: {
      probe: plan.probe,
      seed: design.seed,
      positions: [...new Set(positions)],
      ...summariseFolds(design),
      shuffles: design.shuffler().count,
      continuationTokens: CONTINUATION_TOKENS,
    },
    models,
    transfer: planTransfers(design).map(summariseColumn),
    prompts: dataset.rows.map(({ id, text, label, group }) => ({ id, text, label, group })),
    decoys: dataset.decoys.map(({ id, text, group }) => ({ id, text, group })),
    plotted,
    probes,
  };
}
