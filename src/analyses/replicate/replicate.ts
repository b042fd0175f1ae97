import type { z } from "zod";
import type { SavedProbe } from "../../artifacts/probe.js";
import type { Dataset } from "../../data/dataset.js";
import { InputError, invalid } from "../../errors.js";
import type { Model } from "../../model/types.js";
import { eitherName } from "../../options.js";
import { mean, scoreRows, shareFlagged } from "../../stats/index.js";
import { summariseColumn, type TransferPlan } from "../columns.js";
import { type Pair, summariseData } from "../design.js";
import { requireReading, splitLayers } from "../layers.js";
import { CONTINUATION_TOKENS, type MatchedPlan, planMatched } from "../matched-pairs.js";
import { findRepeat, loadingOptions, pendingModel, withThreadsOf } from "../models.js";
import type { REPLICATE_OPTIONS } from "../options.js";
import { type Plan, planAnalysis, type Warn } from "../plan.js";
import { type PreparedModel, prepareModel } from "../prepare.js";
import type { Findings } from "../result.js";
import { measureClusters, planClusters } from "./clusters.js";
import type { ReplicateLayer, ReplicateResult } from "./result.js";
import { measureSplits, plainProbe, planSplits, SPLIT_SEEDS, type Splits } from "./splits.js";

/** With fewer, a 70/30 split cannot put both labels on both sides. */
const MIN_PAIRS = 4;
const READ = { positions: ["last"], site: "resid_post", center: true } as const;

/** The MirrorProbe study, by its own method. The first model gets controls 1 to 3. */
export async function runReplicate(
  dataset: Dataset,
  { model, models: listed, ...options }: z.output<typeof REPLICATE_OPTIONS>,
  warn: Warn,
): Promise<Findings<ReplicateResult>> {
  requireReading(options, { ...READ, position: "last" }, "The MirrorProbe study");
  const chosen = eitherName({ model, models: listed }) ?? ["gpt2", "pythia-160m"];
  if (chosen.length === 0) throw invalid("models", "at least one", chosen);
  const loading = loadingOptions(options, chosen);
  const plan = planAnalysis(dataset, options, warn);
  const { design, task } = plan;
  const { pairs } = design;
  if (!pairs || pairs.length < MIN_PAIRS || 2 * pairs.length < dataset.rows.length) {
    throw new InputError(
      `replicate needs ${MIN_PAIRS} or more pairs, each with one prompt of either label. ` +
        "For other data, use study.",
    );
  }
  const splits = planSplits(design);
  const clusters = planClusters(design, options.clusterColumn);
  const controls = { pairs, clusters };

  const prepared: PreparedModel[] = [];
  for (const next of chosen) {
    const request = { ...READ, layers: options.layers, generates: prepared.length === 0 };
    prepared.push(
      await prepareModel(plan, await pendingModel(next, loading, task.forwarded), request),
    );
  }
  const runs: Awaited<ReturnType<typeof replicateOn>>[] = [];
  const models: ReplicateResult["models"] = [];
  for (const next of prepared) {
    const run = await withThreadsOf(loading, chosen, () =>
      next.model.use((model) =>
        replicateOn(plan, next, model, splits, runs.length === 0 ? controls : null),
      ),
    );
    const named = { name: run.info.name, info: run.info };
    models.push({ ...named, sameAs: findRepeat(named, models, warn), layers: run.layers });
    runs.push(run);
  }

  const [first, second] = runs;
  const findings = {
    layers: first.layers.map(({ layer }) => layer),
    halfSplit: first.layers.map(({ halfSplit }) => halfSplit),
    tenSeedMean: first.layers.map(({ tenSeeds }) => tenSeeds.mean),
    decoysFlagged: dataset.decoys.length > 0 ? first.decoysFlagged : null,
    outputMatched: first.outputMatched,
    clusterTransfer: clusters && first.byCluster.map((found) => mean(found)),
    secondModel: second?.layers.map(({ firstSeed }) => firstSeed) ?? null,
    models,
  };
  const optional = ["decoysFlagged", "clusterTransfer", "secondModel"] as const;
  return {
    data: summariseData(design),
    ...findings,
    matched: (first.matched as MatchedPlan).outputs,
    clusters: clusters && { ...summariseColumn(clusters), accuracy: first.byCluster },
    notRun: optional
      .filter((control) => findings[control] === null)
      .map((control) => ({ control })),
    settings: {
      seed: design.seed,
      splitSeeds: [...SPLIT_SEEDS],
      continuationTokens: CONTINUATION_TOKENS,
    },
    probes: runs.map((run) => run.probes),
  };
}

async function replicateOn(
  { design, task }: Plan,
  { prompts, read }: PreparedModel,
  model: Model,
  splits: Splits,
  controls: { pairs: Pair[]; clusters: TransferPlan | null } | null,
) {
  const { dataset, labels } = design;
  const { info } = model;
  const { residuals, continuations } = await model.run(
    controls ? prompts : prompts.slice(0, labels.length),
    {
      ...read,
      ...task.forwarded,
      generate: controls ? { tokens: CONTINUATION_TOKENS, prompts: labels.length } : undefined,
    },
  );
  const matched = controls && planMatched(design, controls.pairs, continuations);
  const found = {
    layers: [] as ReplicateLayer[],
    probes: [] as SavedProbe[],
    decoysFlagged: [] as number[],
    outputMatched: [] as number[],
    byCluster: [] as number[][],
  };

  const readings = splitLayers(residuals, labels.length);
  for (const reading of readings) {
    const { layer, position, decoys } = reading;
    const probe = plainProbe(design, reading, task.quiet);
    const fit = await probe.fit();
    found.layers.push({ layer, ...(await measureSplits(probe, splits)) });
    found.probes.push({
      kind: "logistic",
      ...fit,
      labels: dataset.labels,
      model: info,
      layer,
      position,
      site: READ.site,
      center: READ.center,
      suffix: "",
    });
    if (decoys) found.decoysFlagged.push(shareFlagged(scoreRows(fit, decoys)));
    if (matched) {
      const train = [...labels.keys()].filter((row) => matched.folds[row] === 0);
      found.outputMatched.push(await probe.accuracy({ labels, train, test: matched.test }));
    }
    if (controls?.clusters) {
      found.byCluster.push(await measureClusters(probe, design, controls.clusters));
    }
    await task.step(`Probing ${info.name}`, found.layers.length, readings.length);
  }
  return { info, matched, ...found };
}
