import { labelSizes } from "./groups.js";
import { type Numbers, range } from "./numbers.js";
import { createRandom, type Random } from "./random.js";

export interface TrainTestSplit {
  train: number[];
  test: number[];
}

/** The rows, ascending, of scikit-learn's `train_test_split` with `stratify=labels`. */
export function stratifiedSplit(labels: Numbers, testShare: number, seed: number): TrainTestSplit {
  const random = createRandom(seed);
  const sizes = labelSizes(labels);
  const testSize = Math.ceil(testShare * labels.length);
  const trainSizes = apportion(sizes, labels.length - testSize, random);
  const rest = sizes.map((size, label) => size - trainSizes[label]);
  const testSizes = apportion(rest, testSize, random);

  const rows = range(labels.length);
  const tested = new Set(
    [0, 1].flatMap((label) => {
      const shuffled = random.shuffle(rows.filter((row) => labels[row] === label));
      return shuffled.slice(shuffled.length - testSizes[label]);
    }),
  );
  return {
    train: rows.filter((row) => !tested.has(row)),
    test: rows.filter((row) => tested.has(row)),
  };
}

/** Shares `seats` between two labels by largest remainder. A tie is drawn, as scikit-learn draws it. */
function apportion(sizes: number[], seats: number, random: Random): number[] {
  const exact = sizes.map((size) => (size / (sizes[0] + sizes[1])) * seats);
  const shares = exact.map(Math.floor);
  const spare = seats - shares[0] - shares[1];
  if (spare === 0) return shares;

  const lead = (exact[0] % 1) - (exact[1] % 1);
  const order = lead > 0 ? [0, 1] : [1, 0];
  const winners = lead === 0 ? random.shuffle([0, 1]) : order;
  for (const label of winners.slice(0, spare)) shares[label]++;
  return shares;
}
