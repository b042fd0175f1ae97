import type { SavedProbe } from "../../artifacts/probe.js";
import type { Dataset } from "../../data/dataset.js";
import { InputError, invalid } from "../../errors.js";
import type { Model, ModelOptions } from "../../model/types.js";
import { eitherName, parseOptions } from "../../options.js";
import { mean, scoreRows, shareFlagged } from "../../stats/index.js";
import { type Pair, promptsOf, summariseData } from "../design.js";
import { requireReading, splitLayers } from "../layers.js";
import {
  findRepeat,
  loadingOptions,
  type PendingModel,
  pendingModel,
  withThreadsOf,
} from "../models.js";
import { REPLICATE_OPTIONS, type ReplicateOptions } from "../options.js";
import { type Plan, planStudy } from "../plan.js";
import { prepareModel } from "../prepare.js";
import { envelope, withProbes } from "../result.js";
import { DECOY_ADVICE } from "../study/controls/decoys.js";
import {
  CONTINUATION_TOKENS,
  type MatchedPlan,
  planMatched,
} from "../study/controls/matched-outputs.js";
import { describeTransfer, type TransferPlan } from "../study/controls/transfer.js";
import { CLUSTER_ADVICE, measureClusters, planClusters } from "./clusters.js";
import type { ReplicateLayer, ReplicateResult } from "./result.js";
import { measureSplits, plainProbe, planSplits, SPLIT_SEEDS, type Splits } from "./splits.js";
import { summariseReplication } from "./summary.js";

/** With fewer, a 70/30 split cannot put both labels on both sides. */
const MIN_PAIRS = 4;
const READ = { positions: ["last"], site: "resid_post", center: true } as const;

/** The MirrorProbe study, by its own method. The first model gets controls 1 to 3. */
export async function replicate(
  dataset: Dataset,
  given?: ReplicateOptions,
): Promise<ReplicateResult> {
  const { model, models, ...options } = parseOptions(REPLICATE_OPTIONS, given);
  requireReading(options, { ...READ, position: "last" }, "The MirrorProbe study");
  const chosen = eitherName({ model, models }) ?? ["gpt2", "pythia-160m"];
  if (chosen.length === 0) throw invalid("models", "at least one", chosen);
  const loading = loadingOptions(options, chosen);
  return withThreadsOf(loading, chosen, () => runReplicate(dataset, chosen, loading, options));
}

async function runReplicate(
  dataset: Dataset,
  given: readonly (Model | string)[],
  loading: ModelOptions,
  options: ReplicateOptions,
): Promise<ReplicateResult> {
  const plan = planStudy(dataset, options);
  const { design, task, warnings } = plan;
  const { pairs } = design;
  if (!pairs || pairs.length < MIN_PAIRS) {
    throw new InputError(
      `replicate needs ${MIN_PAIRS} or more pairs, each with one prompt of either label. ` +
        "For other data, use study.",
    );
  }
  const splits = planSplits(design);
  const clusters = planClusters(design, options.clusterColumn);
  const controls = { pairs, clusters };

  const pending: PendingModel[] = [];
  for (const next of given) pending.push(await pendingModel(next, loading, task.forwarded));
  for (const next of pending) await prepareModel(plan, next, next === pending[0]);

  const runs: Awaited<ReturnType<typeof replicateOn>>[] = [];
  const models: ReplicateResult["models"] = [];
  for (const next of pending) {
    const run = await next.use((model) =>
      replicateOn(plan, model, splits, runs.length === 0 ? controls : null),
    );
    const named = { name: run.info.name, info: run.info };
    models.push({ ...named, sameAs: findRepeat(named, models, warnings), layers: run.layers });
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
  const missing: ReplicateResult["notRun"] = [
    { control: "decoysFlagged", reason: DECOY_ADVICE },
    { control: "clusterTransfer", reason: CLUSTER_ADVICE },
    { control: "secondModel", reason: "Name a second model with another --model." },
  ];
  const result = {
    ...envelope("replicate", warnings.all),
    data: summariseData(design),
    ...findings,
    matched: (first.matched as MatchedPlan).outputs,
    clusters: clusters && { ...describeTransfer(clusters), accuracy: first.byCluster },
    notRun: missing.filter(({ control }) => findings[control] === null),
    summary: summariseReplication(findings),
    settings: {
      seed: design.seed,
      splitSeeds: [...SPLIT_SEEDS],
      continuationTokens: CONTINUATION_TOKENS,
    },
  };
  const probes = runs.map((run) => run.probes);
  return withProbes(result, probes);
}

async function replicateOn(
  { design, read, task }: Plan,
  model: Model,
  splits: Splits,
  controls: { pairs: Pair[]; clusters: TransferPlan | null } | null,
) {
  const { dataset, labels } = design;
  const { info } = model;
  const { residuals, continuations } = await model.run(
    controls ? promptsOf(dataset) : dataset.rows,
    {
      ...READ,
      ...task.forwarded,
      layers: read.layers,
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
