import type { Dataset } from "../data/dataset.js";
import { createRandom, drawShuffles } from "../stats/index.js";
import { CONTINUATION_TOKENS } from "./controls/matched-outputs.js";
import {
  giveawayWarning,
  measureTextBaselines,
  modelTokens,
  wordTokens,
} from "./controls/text-baselines.js";
import { describeTransfer } from "./controls/transfer.js";
import { type Design, describeFolds, summariseData } from "./design.js";
import { envelope, withProbes } from "./envelope.js";
import { examine } from "./examine.js";
import { importResiduals, refuseModelOptions } from "./imported.js";
import { checkModels, findRepeat, withModel } from "./models.js";
import type { StudyOptions } from "./options.js";
import { planStudy } from "./plan.js";
import type { Draws } from "./probe-layer.js";
import type { ModelResult, SavedProbe, StudyResult } from "./result.js";
import { runModel, type Subject } from "./subject.js";
import { compareModels } from "./summary.js";

const MOST_PLOTTED = 400;

/** Fits a probe on each layer of each model, runs the controls, and gives each layer a verdict. */
export async function study(dataset: Dataset, options: StudyOptions = {}): Promise<StudyResult> {
  const { residuals, models: given = residuals === undefined ? ["gpt2"] : [] } = options;
  checkModels(given, residuals === undefined ? 1 : 0);
  const plan = planStudy(dataset, options);
  const { design, task, warnings } = plan;
  const draws = draw(design);
  const models: ModelResult[] = [];
  const probes: SavedProbe[][] = [];

  // The text is probed first, so that its warning comes before the wait for the model.
  async function add(tokens: number[][], read: () => Promise<Subject> | Subject): Promise<void> {
    const baselines = await measureTextBaselines(plan, tokens);
    const giveaway = giveawayWarning(baselines);
    if (giveaway && models.length === 0) warnings.add(giveaway);
    const subject = await read();
    const sameAs = findRepeat(subject, models, warnings);
    const examined = await examine(plan, draws, subject, baselines);
    models.push({ ...examined.result, sameAs });
    probes.push(examined.probes);
  }

  if (residuals !== undefined) {
    const subject = await importResiduals(plan, residuals);
    if (given.length === 0) refuseModelOptions(plan, subject);
    await add(wordTokens(dataset), () => subject);
  }
  for (const next of given) {
    await withModel(next, options.modelOptions, task.forwarded, (model) =>
      add(modelTokens(dataset, model.tokenizer), () => runModel(plan, model)),
    );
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

function draw({ labels, groups, folds, seed }: Design): Draws {
  // Taking the labels in turn keeps a rare one visible in the sample.
  const shuffled = createRandom(seed).shuffle([...labels.keys()]);
  const seen = [0, 0];
  const turns = new Map(shuffled.map((row) => [row, seen[labels[row]]++]));
  const sample = shuffled.sort((a, b) => (turns.get(a) ?? 0) - (turns.get(b) ?? 0));
  return {
    shuffles: drawShuffles(labels, groups, folds.ofRow, { seed }),
    plotted: sample.slice(0, MOST_PLOTTED).sort((a, b) => a - b),
  };
}
