import type { z } from "zod";
import type { SavedProbe } from "../../artifacts/probe.js";
import type { Dataset } from "../../data/dataset.js";
import { invalid } from "../../errors.js";
import { checkGenerated, ownTokens } from "../../model/text/positions.js";
import { eitherName } from "../../options.js";
import { planQuestion } from "../answers.js";
import { measureBehaviour } from "../behaviour.js";
import type { TransferColumn } from "../columns.js";
import { chooseColumns, summariseColumn } from "../columns.js";
import type { Design } from "../design.js";
import { findDuplicates, summariseData, summariseFolds } from "../design.js";
import { CONTINUATION_TOKENS } from "../matched-pairs.js";
import {
  findRepeat,
  loadingOptions,
  pendingModel,
  RECORDED_OPTIONS,
  withThreadsOf,
} from "../models.js";
import type { STUDY_OPTIONS } from "../options.js";
import type { Plan, Warn } from "../plan.js";
import { planAnalysis } from "../plan.js";
import type { PreparedModel } from "../prepare.js";
import { prepareModel } from "../prepare.js";
import type { Findings } from "../result.js";
import { columnsThatFixLabel } from "./baselines/columns.js";
import type { BaselineInputs } from "./baselines/index.js";
import { findGiveaways } from "./baselines/index.js";
import { wordTokens } from "./baselines/text.js";
import type { Study, Wording } from "./controls/control.js";
import { probeWording } from "./controls/related-rows.js";
import { choosePlotted, evaluate } from "./evaluate.js";
import { importResiduals } from "./imported.js";
import type { ModelResult, StudyResult } from "./result.js";
import type { ModelPass, ResidualSource } from "./source.js";
import { runModel } from "./source.js";

const MAX_AUROC_FOR_SURPRISAL = 0.8;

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
  const plan = planAnalysis(dataset, options, warn);
  const question = planQuestion(dataset, options);
  const conflicts = findDuplicates(plan.design).filter(({ conflicting }) => conflicting);
  if (conflicts.length > 0) warn({ code: "conflicts", ids: conflicts.map(({ ids }) => ids) });
  const imported = options.residuals
    ? await importResiduals(plan, options.residuals, options, chosen.length > 0)
    : null;

  // Every model's tokenizer has its say before the wait for the first model's weights.
  const { layers, site, center, tokens } = options;
  const read = {
    layers,
    site,
    center,
    tokens,
    positions: [...new Set(options.positions ?? ["last" as const])],
  };
  checkGenerated(read.positions, tokens);
  const request = { ...read, question, generates: plan.design.pairs !== null };
  const prepared: PreparedModel[] = [];
  for (const next of chosen) {
    prepared.push(
      await prepareModel(plan, await pendingModel(next, loading, plan.task.forwarded), request),
    );
  }
  return withThreadsOf(loading, chosen, async () => {
    const findings = await studyEach(plan, imported, prepared);
    const modelOptions = Object.fromEntries(
      RECORDED_OPTIONS.flatMap((key) => (loading[key] === undefined ? [] : [[key, loading[key]]])),
    );
    const ignore = options.ignore ?? [];
    return { ...findings, settings: { ...findings.settings, modelOptions, ignore } };
  });
}

/** The study itself, once its rows are grouped and its models' prompts are tokenized. */
export async function studyEach(
  plan: Plan,
  imported: ResidualSource | null,
  prepared: readonly PreparedModel[],
): Promise<Findings<StudyResult>> {
  const { design, warn } = plan;
  const { dataset } = design;
  const plotted = choosePlotted(design);
  const models: Findings<ModelResult>[] = [];
  const probes: SavedProbe[][] = [];

  const transfer = new Map<string, TransferColumn>();

  async function wordingOf(tokensOf: BaselineInputs["tokensOf"]): Promise<Wording> {
    const wording = await probeWording(plan, tokensOf);
    const [best] = findGiveaways(wording.design, wording.baselines);
    if (models.length === 0 && best)
      warn({ code: "giveaway", baseline: best.name, estimate: best.score });
    return wording;
  }
  async function add(wording: Wording, source: ResidualSource): Promise<void> {
    const sameAs = findRepeat(source, models, warn);
    const study = completeStudy(wording, source.pass);
    for (const held of study.columns.heldOut) transfer.set(held.column, summariseColumn(held));
    const evaluated = await evaluate(study, source, plotted);
    models.push({ ...evaluated.findings, sameAs });
    probes.push(evaluated.probes);
  }
  if (imported) {
    const words = wordTokens(dataset);
    await add(await wordingOf((prompt) => words[prompt]), imported);
  }
  for (const next of prepared) {
    const wording = await wordingOf((prompt) => ownTokens(next.prompts[prompt]));
    // A pass that continues the prompts gives their surprisal cheaply. It is of use unless the
    // wording is likely to leave no layer ahead.
    const withSurprisal =
      design.pairs !== null &&
      wording.baselines.every(({ score }) => score.auroc < MAX_AUROC_FOR_SURPRISAL);
    await next.model.use(async (model) =>
      add(wording, await runModel(wording, next, model, withSurprisal)),
    );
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
    transfer: [...transfer.values()],
    fixesLabel: columnsThatFixLabel(design),
    ...listPrompts(design),
    plotted,
    probes,
  };
}

/** Adds what follows from a model's pass: the columns that count, and the change in its answer. */
export function completeStudy(wording: Wording, pass: ModelPass | null): Study {
  const { design, warn } = wording;
  const meanings = pass?.embeddings.mean;
  const columns = chooseColumns(
    design,
    meanings &&
      ((row) => meanings.data.subarray(row * meanings.columns, (row + 1) * meanings.columns)),
  );
  if (!pass?.answered) return { ...wording, columns, pass, behaviour: null };
  const { answered } = pass;
  const behaviour = measureBehaviour(design, columns.heldOut, answered.question, answered);
  if (behaviour.gap === null)
    warn({ code: "no-answer", model: pass.model.info.name, ...behaviour });
  return { ...wording, columns, pass, behaviour };
}

function listPrompts({ dataset, pairs }: Design): Pick<StudyResult, "prompts" | "decoys"> {
  const pairOf = new Map(
    pairs?.flatMap(({ name, negative, positive }) => [
      [negative, name],
      [positive, name],
    ]),
  );
  const names = new Set(pairOf.values());
  const paired = (name?: string) => (name !== undefined && names.has(name) ? { pair: name } : {});
  return {
    prompts: dataset.rows.map(
      ({ id, text, label, group, columns, written, messages, origin }, row) => ({
        id,
        text,
        ...(messages && { messages, origin }),
        label,
        group,
        ...paired(pairOf.get(row)),
        columns,
        ...(written && { written }),
      }),
    ),
    decoys: dataset.decoys.map(({ id, text, group, pair, messages, origin }) => ({
      id,
      text,
      ...(messages && { messages, origin }),
      group,
      ...paired(pair ?? group),
    })),
  };
}
