import type { Estimate, Features } from "../../../stats/index.js";
import { bagFeatures, hatFeatures, range } from "../../../stats/index.js";
import { estimate } from "../../design.js";
import type { Plan, Probed } from "../../plan.js";
import { probeFeatures } from "../../plan.js";
import { tokenPairs } from "./text.js";

const MIN_GIVEAWAY = 0.55;

/** What baselines make their features from. Prompts are the rows and then the decoys. */
export interface BaselineInputs {
  rows: number;
  decoys: number;
  tokensOf(prompt: number): number[];
}

function bagOf(itemsOf: (tokens: number[]) => number[]) {
  return ({ rows, decoys, tokensOf }: BaselineInputs) =>
    bagFeatures(rows, decoys, (prompt) => itemsOf(tokensOf(prompt)));
}

/** Features that tell the labels apart with no help from the model's layers. */
export const BASELINES = {
  tokens: bagOf((tokens) => tokens),
  tokenPairs: bagOf(tokenPairs),
  firstToken: bagOf((tokens) => tokens.slice(0, 1)),
  lastToken: bagOf((tokens) => tokens.slice(-1)),
  length: ({ rows, decoys, tokensOf }) =>
    hatFeatures(rows, [range(rows + decoys).map((prompt) => tokensOf(prompt).length)]),
} satisfies Record<string, (inputs: BaselineInputs) => Features>;

export type TextBaselineName = keyof typeof BASELINES;

export interface ProbedBaseline extends Probed, Estimate {
  name: TextBaselineName;
}

/** The same probe and folds as a layer gets, in the order of `BASELINES`. */
export async function probeBaselines(
  plan: Plan,
  tokensOf: BaselineInputs["tokensOf"],
): Promise<ProbedBaseline[]> {
  const { design, task } = plan;
  const inputs = { rows: design.labels.length, decoys: design.dataset.decoys.length, tokensOf };
  const names = Object.keys(BASELINES) as TextBaselineName[];
  const baselines: ProbedBaseline[] = [];
  for (const name of names) {
    await task.step("Probing the text alone", baselines.length, names.length);
    const probed = await probeFeatures(plan, BASELINES[name](inputs));
    baselines.push({ name, ...probed, ...estimate(design, probed.scores) });
  }
  return baselines;
}

export function strongestFirst<Scored extends Estimate>(baselines: readonly Scored[]): Scored[] {
  return baselines.toSorted((a, b) => b.accuracy - a.accuracy);
}

/** On large data a baseline can be reliably above chance by too little to matter. */
export function givesAway({ accuracy, interval }: Estimate): boolean {
  return interval[0] > 0.5 && accuracy >= MIN_GIVEAWAY;
}
