import { dot, rowOf, scale, stack } from "../algebra.js";
import type { Trainer, TrainingData } from "./trainer.js";

/** The difference of the two labels' mean rows, cut halfway between them. */
export function meanDiffTrainer({ features, signs }: TrainingData): Trainer {
  const { design, penalty } = features;
  const width = design.columns - 1;

  return async (rowWeights) => {
    const signed = rowWeights.map((weights) => weights.map((weight, row) => weight * signs[row]));
    const differences = design.combine(stack(signed));
    const sums = design.combine(stack(rowWeights));
    for (let fit = 0; fit < rowWeights.length; fit++) {
      const weights = rowOf(differences, fit);
      const sum = rowOf(sums, fit);
      const totalWeight = sum[width];
      // Dividing by the penalty makes scores independent of the features' unit.
      scale(weights, 2 / (totalWeight * penalty));
      weights[width] = -dot(weights, sum, width) / totalWeight;
    }
    return differences;
  };
}
