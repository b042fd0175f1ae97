import { invalid } from "../../errors.js";
import type { Task } from "../../task.js";
import { rowOf, stack } from "../algebra.js";
import type { Features, LinearFit } from "../features/design.js";
import type { Guards } from "../folds.js";
import { LEFT_OUT, rowsByFold } from "../folds.js";
import { batches, type Numbers } from "../numbers.js";
import { createPause } from "../pause.js";
import { squaredLoss } from "./descent.js";
import { gradientDescentTrainer } from "./gradient-descent.js";
import type { Trainer, TrainingData } from "./regression.js";
import { meanDiffTrainer, regressionTrainer } from "./regression.js";

/** Every kind of probe. The flag, the library's option and saved probes all follow this table. */
const TRAINERS = {
  logistic: (data) => regressionTrainer(data, data.target.loss),
  "mean-diff": meanDiffTrainer,
  ridge: (data) => regressionTrainer(data, squaredLoss),
  "gradient-descent": gradientDescentTrainer,
} satisfies Record<string, (data: TrainingData) => Trainer | Promise<Trainer>>;

export type ProbeKind = keyof typeof TRAINERS;
export const PROBE_KINDS = Object.keys(TRAINERS) as ProbeKind[];

/** Bounds the memory of the folds that are fitted together. */
const CELLS_AT_ONCE = 400_000;

export interface HeldOut {
  /** NaN for a row that is `LEFT_OUT`, and 0 where the other folds lack a label. */
  scores: Float64Array;
  /** NaN for a decoy that is `LEFT_OUT`, or whose fold holds no row. */
  decoyScores: Float64Array;
}

/** One kind of probe on one set of features and one target. Its calls share their preparation. */
export interface Probe {
  /** Each row's and each decoy's score from the fit that never saw its fold. */
  heldOut(folds: Numbers, decoyFolds?: Numbers, guards?: Guards): Promise<HeldOut>;
  /** The fit on all rows, for raw rows. */
  fit(): Promise<LinearFit>;
  /** For each fold, the fit that never saw it. */
  fitFolds(folds: Numbers, guards?: Guards): Promise<Map<number, LinearFit>>;
}

/** Its calls reject once `task.signal` is aborted. */
export function createProbe(
  kind: ProbeKind,
  features: Features,
  target: TrainingData["target"],
  task?: Task,
): Probe {
  checkLength("target", target.values, features.rows);
  const { design, decoyDesign } = features;
  const pause = createPause(task);
  let trainer: Trainer | Promise<Trainer> | undefined;

  /** One vector of weights for each choice of rows: zeros if those rows lack a label. */
  async function train(choices: ((row: number) => boolean)[]): Promise<Float64Array[]> {
    await pause();
    const rowWeights = choices.map((isTrainedOn) => target.rowWeights(isTrainedOn));
    const trainable = rowWeights.filter((weights) => weights !== undefined);
    const nothing = new Float64Array(design.columns);
    if (trainable.length === 0) return choices.map(() => nothing);
    trainer ??= TRAINERS[kind]({ features, target, pause, signal: task?.signal });
    const fits = await (await trainer)(trainable);
    return rowWeights.map((weights) =>
      weights ? rowOf(fits, trainable.indexOf(weights)) : nothing,
    );
  }

  async function* trainFolds(folds: Numbers, guards?: Guards) {
    checkLength("folds", folds, features.rows);
    const size = Math.ceil(CELLS_AT_ONCE / Math.max(design.rows, design.columns));
    for (const batch of batches([...rowsByFold(folds).keys()], size)) {
      const choices = batch.map((fold) => {
        const guarded = new Set(guards?.get(fold));
        return (row: number) => folds[row] !== fold && folds[row] !== LEFT_OUT && !guarded.has(row);
      });
      yield { batch, weights: await train(choices) };
    }
  }

  return {
    async heldOut(folds, decoyFolds = [], guards = undefined) {
      const scores = new Float64Array(features.rows).fill(Number.NaN);
      const decoyScores = new Float64Array(features.decoys).fill(Number.NaN);
      const scored = [{ into: scores, source: design, members: rowsByFold(folds) }];
      if (decoyFolds.length > 0) {
        checkLength("decoyFolds", decoyFolds, features.decoys);
        scored.push({ into: decoyScores, source: decoyDesign, members: rowsByFold(decoyFolds) });
      }
      for await (const { batch, weights } of trainFolds(folds, guards)) {
        for (const { into, source, members } of scored) {
          const all = source.score(stack(weights));
          for (const [i, fold] of batch.entries()) {
            for (const row of members.get(fold) ?? [])
              into[row] = all.data[i * all.rowStride + row];
          }
        }
      }
      return { scores, decoyScores };
    },

    async fit() {
      const [weights] = await train([() => true]);
      return features.restore(weights);
    },

    async fitFolds(folds, guards) {
      const fits = new Map<number, LinearFit>();
      for await (const { batch, weights } of trainFolds(folds, guards)) {
        for (const [i, fold] of batch.entries()) fits.set(fold, features.restore(weights[i]));
      }
      return fits;
    },
  };
}

function checkLength(parameter: string, values: Numbers, length: number): void {
  if (values.length !== length) throw invalid(parameter, `${length} values`, values.length);
}
