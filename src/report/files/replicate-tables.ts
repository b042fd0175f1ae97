import type { ReplicateResult } from "../../analyses/replicate/result.js";
import { controlsAt } from "../html/replicate/measures.js";
import type { CsvRow } from "./csv.js";

export function replicateTables(result: ReplicateResult): Record<string, CsvRow[]> {
  const layers = result.models.flatMap((model, m) =>
    model.layers.map(({ tenSeeds, tenSeedsShuffled, ...splits }, i) => ({
      model: model.name,
      ...splits,
      tenSeedMean: tenSeeds.mean,
      tenSeedSd: tenSeeds.sd,
      tenSeedShuffledMean: tenSeedsShuffled.mean,
      tenSeedShuffledSd: tenSeedsShuffled.sd,
      ...(m === 0 && controlsAt(result, i)),
    })),
  );
  const { clusters } = result;
  const transfer = result.layers.flatMap(
    (layer, i) =>
      clusters?.values.map((value, v) => {
        return { layer, column: clusters.column, ...value, accuracy: clusters.accuracy[i][v] };
      }) ?? [],
  );
  return { layers, transfer, matched: result.matched.pairs.map((pair) => ({ ...pair })) };
}
