import { InputError, suggestion } from "../../errors.js";
import { columnNames, planColumn, type TransferPlan } from "../controls/transfer.js";
import type { Design } from "../design.js";
import type { Split } from "./splits.js";

export const CLUSTER_ADVICE =
  'Add a "cluster" column that names the topic of each pair. It can be in a second file, ' +
  "joined by id with --with.";

/** The column that is named, or else the first with "cluster" in its name. */
export function planClusters(design: Design, named?: string): TransferPlan | null {
  const columns = columnNames(design);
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

/** Each cluster against all the others. A pair with no cluster is on neither side. */
export function clusterSplits({ labels }: Design, plan: TransferPlan): Split[] {
  const clusters = [...plan.rowsByValue.values()];
  return clusters.map((test) => {
    const train = clusters.filter((rows) => rows !== test).flat();
    return { labels, train, test };
  });
}
