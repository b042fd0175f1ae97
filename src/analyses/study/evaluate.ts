import type { SavedProbe } from "../../artifacts/probe.js";
import type { HeldOut, LinearFit } from "../../stats/index.js";
import { createRandom, principalComponents, rounded } from "../../stats/index.js";
import { listAnswers } from "../behaviour.js";
import type { Design } from "../design.js";
import type { LayerResiduals } from "../layers.js";
import { featuresOf } from "../layers.js";
import { probeFeatures } from "../plan.js";
import type { Findings } from "../result.js";
import type { ControlRun, Metrics, Study } from "./controls/control.js";
import { VERDICTS } from "./controls/control.js";
import { CONTROLS, measureBaselines, measureMetrics, verdictOf } from "./controls/index.js";
import { examplePrompts } from "./examples.js";
import type { Check, LayerResult, ModelResult, Projection } from "./result.js";
import type { ResidualSource } from "./source.js";

const MAX_PLOTTED = 400;

/** The rows to show in projections. Taking the labels in turn keeps a rare one visible. */
export function choosePlotted({ labels, seed }: Design): number[] {
  const shuffled = createRandom(seed).shuffle([...labels.keys()]);
  const seen = [0, 0];
  const turns = new Map(shuffled.map((row) => [row, seen[labels[row]]++]));
  const sample = shuffled.sort((a, b) => (turns.get(a) ?? 0) - (turns.get(b) ?? 0));
  return sample.slice(0, MAX_PLOTTED).sort((a, b) => a - b);
}

/** All that one layer's features give, so that they need not be kept. */
interface ProbedLayer extends HeldOut {
  metrics: Metrics;
  byGroup: Float64Array;
  /** One for each control. */
  measured: unknown[];
  projection: Projection;
  /** On every row. */
  fit: LinearFit;
}

/** Probes every layer of one model, runs every control, and gives the verdicts. */
export async function evaluate(
  study: Study,
  source: ResidualSource,
  plotted: readonly number[],
): Promise<{ findings: Omit<Findings<ModelResult>, "sameAs">; probes: SavedProbe[] }> {
  const { design, task } = study;
  const { name, info, imported, site, center, suffix, tokens, predatesTurns, pass, layerNumbers } =
    source;
  const runs: ControlRun<unknown>[] = CONTROLS.map((control) => control.start(study));
  const probed: ProbedLayer[] = [];
  for (const layer of source.layers) {
    probed.push(await probeLayer(study, runs, layer, plotted));
    await task.step(`Probing ${name}`, probed.length, source.layers.length);
  }

  const judged = await judgeLayers(design, runs, probed);
  const layers = source.layers.map(({ layer, position }, index) => {
    const { checks, keys } = judged[index];
    return {
      ...(layerNumbers === "unknown" ? { layer: null, index } : { layer }),
      position,
      depth: info && layerNumbers === "known" ? (layer + 1) / info.layers : null,
      ...probed[index].metrics,
      ...keys,
      checks: design.shortfall ? checks.map(withheld) : checks,
      unbeaten: checks.flatMap(({ unbeaten = [] }) => unbeaten),
      verdict: design.shortfall ? "too-few" : verdictOf(checks),
      projection: probed[index].projection,
    } as Findings<LayerResult>;
  });

  const best = indexOfBest(layers);
  const { scores, decoyScores } = probed[best];
  const given = pass?.answered ? listAnswers(pass.answered) : null;
  const findings = {
    name,
    info,
    imported,
    site,
    center,
    ...(tokens && { tokens }),
    verdict: layers[best].verdict,
    best,
    layers,
    baselines: { ...(await measureBaselines(study, runs)), ...judged[best].baselines },
    scores: { prompts: Array.from(scores, rounded), decoys: Array.from(decoyScores, rounded) },
    telling: pass ? await examplePrompts(study, pass, source.layers[best], probed[best]) : [],
    behaviour: study.behaviour,
    answers: given && {
      prompts: given.slice(0, scores.length),
      decoys: given.slice(scores.length),
    },
  };
  const probes = source.layers.map(({ layer, position }, index) => ({
    kind: study.probe,
    ...probed[index].fit,
    labels: design.dataset.labels,
    model: info,
    layer: layerNumbers === "known" ? layer : null,
    position,
    site,
    center,
    suffix,
    ...(position === "generated" && { tokens }),
    ...(pass?.read.positions?.includes("mark") && { marks: true }),
    ...(predatesTurns && { predatesTurns }),
  }));
  return { findings: Object.assign(findings, ...runs.map(({ keys }) => keys)), probes };
}

async function probeLayer(
  study: Study,
  runs: readonly ControlRun<unknown>[],
  layer: LayerResiduals,
  plotted: readonly number[],
): Promise<ProbedLayer> {
  const probed = await probeFeatures(study, featuresOf(layer));
  const { scores, decoyScores, byGroup, features, probe } = probed;
  const metrics = await measureMetrics(study.design, runs, probed);
  const measured: unknown[] = [];
  for (const run of runs) measured.push(await run.measure?.(probed));
  const { points, explained } = await principalComponents(features, study.task.quiet);
  const along = (axis: number) => plotted.map((row) => rounded(points[row][axis]));
  const projection = { x: along(0), y: along(1), explained };
  return { scores, decoyScores, byGroup, metrics, measured, projection, fit: await probe.fit() };
}

async function judgeLayers(
  design: Design,
  runs: readonly ControlRun<unknown>[],
  probed: readonly ProbedLayer[],
) {
  const judged = probed.map(() => ({ checks: [] as Findings<Check>[], keys: {}, baselines: {} }));
  for (const [control, run] of runs.entries()) {
    const { kind } = CONTROLS[control];
    const judgements = await run.judge(
      probed.map((layer, index) => ({
        ...layer,
        measured: layer.measured[control],
        isAhead: !design.shortfall && isAhead(judged[index].checks),
      })),
    );
    for (const [index, { outcomes, keys, baselines }] of judgements.entries()) {
      judged[index].checks.push(...outcomes.map((outcome) => ({ kind, ...outcome })));
      Object.assign(judged[index].keys, keys);
      Object.assign(judged[index].baselines, baselines);
    }
  }
  return judged;
}

function isAhead(checks: readonly Findings<Check>[]): boolean {
  return (
    checks.length === 0 || VERDICTS.indexOf(verdictOf(checks)) >= VERDICTS.indexOf("incomplete")
  );
}

/** With too few examples, a check that ran says nothing. */
function withheld(check: Findings<Check>): Findings<Check> {
  if (check.status === "not-run" || check.status === "not-applicable") return check;
  return { ...check, status: "inconclusive", code: "too-few" };
}

/** The most accurate layer among those with the strongest verdict. */
function indexOfBest(layers: readonly Findings<LayerResult>[]): number {
  const rank = (index: number) => VERDICTS.indexOf(layers[index].verdict);
  return [...layers.keys()].sort(
    (a, b) => rank(b) - rank(a) || layers[b].accuracy - layers[a].accuracy,
  )[0];
}
