import {
  createRandom,
  credit,
  fitPlainLogistic,
  type LinearFit,
  mean,
  type Numbers,
  pick,
  prepareFeatures,
  scoreRows,
  standardDeviation,
  stratifiedSplit,
  type TrainTestSplit,
} from "../../stats/index.js";
import type { Task } from "../../task.js";
import type { Design } from "../design.js";
import type { LayerResiduals } from "../layers.js";
import type { ReplicateLayer } from "./result.js";

export const SPLIT_SEEDS = [42, 43, 44, 45, 46, 47, 48, 49, 50, 51];

interface Split extends TrainTestSplit {
  labels: Numbers;
}

/** One 50/50 split and ten 70/30 splits, of the real labels and of shuffled ones. */
export type Splits = Record<"real" | "shuffled", { half: Split; seeded: Split[] }>;

/** The original study's probe on one layer: unscaled features, C = 1, and plain accuracy. */
export interface PlainProbe {
  fit(): Promise<LinearFit>;
  /** Every row's credit, from the fit on the rows `train`. */
  credits(labels: Numbers, train: readonly number[]): Promise<Float64Array>;
  accuracy(split: Split): Promise<number>;
}

export function planSplits({ labels, seed }: Design): Splits {
  const random = createRandom(seed);
  const splitsOf = (nextLabels: () => Numbers) => {
    const split = (testShare: number, splitSeed: number): Split => {
      const drawn = nextLabels();
      return { labels: drawn, ...stratifiedSplit(drawn, testShare, splitSeed) };
    };
    return { half: split(0.5, SPLIT_SEEDS[0]), seeded: SPLIT_SEEDS.map((one) => split(0.3, one)) };
  };
  return { real: splitsOf(() => labels), shuffled: splitsOf(() => random.shuffle(labels.slice())) };
}

export function plainProbe(design: Design, { rows }: LayerResiduals, task: Task): PlainProbe {
  const features = prepareFeatures(rows, { scale: false });
  async function credits(labels: Numbers, train: readonly number[]) {
    const fit = await fitPlainLogistic(features, labels, train, task);
    return credit(scoreRows(fit, rows), labels);
  }
  return {
    fit: () => fitPlainLogistic(features, design.labels, undefined, task),
    credits,
    accuracy: async ({ labels, train, test }) => mean(pick(await credits(labels, train), test)),
  };
}

async function accuracies(probe: PlainProbe, splits: readonly Split[]): Promise<number[]> {
  const found: number[] = [];
  for (const split of splits) found.push(await probe.accuracy(split));
  return found;
}

export async function measureSplits(
  probe: PlainProbe,
  splits: Splits,
): Promise<Omit<ReplicateLayer, "layer">> {
  const real = await accuracies(probe, splits.real.seeded);
  const shuffled = await accuracies(probe, splits.shuffled.seeded);
  return {
    halfSplit: await probe.accuracy(splits.real.half),
    halfSplitShuffled: await probe.accuracy(splits.shuffled.half),
    firstSeed: real[0],
    firstSeedShuffled: shuffled[0],
    tenSeeds: { mean: mean(real), sd: standardDeviation(real) },
    tenSeedsShuffled: { mean: mean(shuffled), sd: standardDeviation(shuffled) },
  };
}
