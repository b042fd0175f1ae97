import type { SavedProbe } from "../../artifacts/probe.js";
import { familyP, mean } from "../../stats/index.js";
import { rounded } from "../../wording/format.js";
import { summarise } from "../../wording/study.js";
import type { Plan } from "../plan.js";
import { checkDecoys } from "./controls/decoys.js";
import { checkMatched } from "./controls/matched-outputs.js";
import { ALPHA } from "./controls/outcome.js";
import {
  checkRandomWeights,
  describeRandomWeights,
  measureRandomWeights,
} from "./controls/random-weights.js";
import { checkShuffledLabels } from "./controls/shuffled-labels.js";
import {
  checkTextBaselines,
  describeTextBaselines,
  type TextBaseline,
} from "./controls/text-baselines.js";
import { checkTransfers } from "./controls/transfer.js";
import { checkUnchanged } from "./controls/unchanged-answers.js";
import type { Draws } from "./draws.js";
import { tellingPrompts } from "./examples.js";
import { type ProbedLayer, probeLayer } from "./probe-layer.js";
import type { LayerResult, ModelResult } from "./result.js";
import type { ResidualSource } from "./source.js";
import { bestLayer, judge } from "./verdict.js";

interface Examination {
  result: Omit<ModelResult, "sameAs">;
  probes: SavedProbe[];
}

/** Probes every layer of one model, runs every control, and gives the verdicts. */
export async function examine(
  plan: Plan,
  draws: Draws,
  subject: ResidualSource,
  baselines: readonly TextBaseline[],
): Promise<Examination> {
  const { design, task } = plan;
  const { name, info, model, imported, site, center, readings, behaviour } = subject;
  const probed: ProbedLayer[] = [];
  for (const reading of readings) {
    probed.push(await probeLayer(plan, draws, subject, reading));
    await task.step(`Probing ${name}`, probed.length, readings.length);
  }

  const { layers, random } = await judgeLayers(plan, subject, probed, baselines);
  const best = bestLayer(layers);
  const result = {
    name,
    info,
    imported,
    site,
    center,
    verdict: layers[best].verdict,
    summary: summarise(layers, layers[best]),
    best,
    layers,
    baselines: {
      ...(await describeTextBaselines(design, baselines, subject)),
      ...(random && { randomWeights: describeRandomWeights(design, random[best]) }),
    },
    scores: {
      prompts: Array.from(probed[best].scores, rounded),
      decoys: Array.from(probed[best].decoyScores, rounded),
    },
    telling: model ? await tellingPrompts(plan, model, readings[best], probed[best]) : [],
    matched: subject.matched?.outputs ?? null,
    behaviour,
  };
  const probes = probed.map(({ fit, reading: { layer, position } }) => ({
    kind: plan.probe,
    ...fit,
    labels: design.dataset.labels,
    model: info,
    layer: subject.layerNumbers === "known" ? layer : null,
    position,
    site,
    center,
    suffix: subject.suffix,
  }));
  return { result, probes };
}

async function judgeLayers(
  plan: Plan,
  { model, depth, layerNumbers, matched, behaviour }: ResidualSource,
  probed: readonly ProbedLayer[],
  baselines: readonly TextBaseline[],
) {
  const { design, transfers } = plan;
  const level = ALPHA / probed.length;
  const pValues = familyP(probed.map((layer) => layer.shuffled.separations));
  const textChecks = probed.map((layer) => checkTextBaselines(design, layer, baselines, level));
  const beatsText = !design.tooFew && textChecks.some(({ status }) => status === "passed");
  const random = model && beatsText ? await measureRandomWeights(plan, model) : null;
  const whyNoRandom = model ? "not-needed" : "imported";

  const layers = probed.map((layer, index): LayerResult => {
    const { figures, reading, shuffled } = layer;
    const { band } = shuffled;
    const checks = [
      checkShuffledLabels(pValues[index], band),
      checkDecoys(design, layer, level),
      textChecks[index],
      checkRandomWeights(design, layer, random?.[index] ?? whyNoRandom, level),
      checkMatched(design, matched, figures.details.outputMatched),
      ...(behaviour ? [checkUnchanged(behaviour, figures.details.answerMatched)] : []),
      ...checkTransfers(design, transfers, figures),
    ];
    return {
      ...(layerNumbers === "unknown" ? { layer: null, index } : { layer: reading.layer }),
      position: reading.position,
      depth: depth && (reading.layer + 1) / depth,
      ...figures,
      p: pValues[index],
      separation: shuffled.separations[0],
      shuffled: band,
      randomWeights: random && mean(random[index]),
      ...judge(design, figures, checks),
      projection: layer.projection,
    };
  });
  return { layers, random };
}
