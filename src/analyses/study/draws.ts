import { createRandom, drawShuffles, type Shuffles } from "../../stats/index.js";
import type { Design } from "../design.js";

const MAX_PLOTTED = 400;

/** Random draws that every layer of every model shares. */
export interface Draws {
  shuffles: Shuffles;
  /** The rows to show in projections. */
  plotted: number[];
}

export function drawOnce({ labels, groups, folds, seed }: Design): Draws {
  // Taking the labels in turn keeps a rare one visible in the sample.
  const shuffled = createRandom(seed).shuffle([...labels.keys()]);
  const seen = [0, 0];
  const turns = new Map(shuffled.map((row) => [row, seen[labels[row]]++]));
  const sample = shuffled.sort((a, b) => (turns.get(a) ?? 0) - (turns.get(b) ?? 0));
  return {
    shuffles: drawShuffles(labels, groups, folds.ofRow, { seed }),
    plotted: sample.slice(0, MAX_PLOTTED).sort((a, b) => a - b),
  };
}
