import { InputError, suggestion } from "../../errors.js";
import { mean, pick } from "../../stats/index.js";
import { planColumn, type TransferPlan } from "../columns.js";
import type { Design } from "../design.js";
import type { PlainProbe } from "./splits.js";

/** The column that is named, or else the first with "cluster" in its name. */
export function planClusters(design: Design, named?: string): TransferPlan | null {
  const { columns } = design;
  if (named !== undefined && !columns.includes(named)) {
    throw new InputError(`The data has no column "${named}".${suggestion(named, columns)}`);
  }
  const column = named ?? columns.find((name) => /cluster/i.test(name));
  if (column === undefined) return null;
  const plan = planColumn(design, column);
  if (plan.rowsByValue.size < 2) {
    throw new InputError(`The column "${column}" needs at least 2 clusters, to hold one out.`);
  }
  return plan;
}

/** Each cluster's accuracy, from a fit on the other folds. A pair with no cluster is in none. */
export async function measureClusters(
  probe: PlainProbe,
  { labels }: Design,
  { folds, rowsByValue }: TransferPlan,
): Promise<number[]> {
  const clusters = [...rowsByValue.values()];
  const used = clusters.flat();
  const creditsByFold: Float64Array[] = [];
  for (const fold of new Set(pick(folds, used))) {
    const train = used.filter((row) => folds[row] !== fold);
    creditsByFold[fold] = await probe.credits(labels, train);
  }
  return clusters.map((rows) => mean(pick(creditsByFold[folds[rows[0]]], rows)));
}
