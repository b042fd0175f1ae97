import type { Estimate, Features } from "../../../stats/index.js";
import {
  bagFeatures,
  hatFeatures,
  mean,
  prepareFeatures,
  range,
  tStatistic,
} from "../../../stats/index.js";
import type { Design } from "../../design.js";
import { estimate } from "../../design.js";
import type { Plan, Probed } from "../../plan.js";
import { probeFeatures } from "../../plan.js";
import type { ModelPass } from "../source.js";
import { arrangementFeatures } from "./arrangement.js";
import type { Candidate } from "./candidate.js";
import { columnFeatures } from "./columns.js";
import { meanEmbeddingFeatures, surprisalFeatures, tokensReadFeatures } from "./model.js";
import { tokenPairs } from "./text.js";

/** What baselines make their features from. Prompts are the rows and then the decoys. */
export interface BaselineInputs {
  design: Design;
  tokensOf(prompt: number): number[];
  /** Null until the model has run. Baselines of the wording do without. */
  pass: ModelPass | null;
  /** No layer is still ahead, so no costly features are worth trying. */
  isSettled?: boolean;
}

/** Each kind is one check: the wording, the meanings of words, and the model's probabilities. */
export type BaselineKind = "text-baselines" | "word-meanings" | "surprisal";

type Made = Features | Promise<Features> | Generator<Candidate>;

interface Baseline {
  kind: BaselineKind;
  features(inputs: BaselineInputs): Made;
}

function wording(features: Baseline["features"]): Baseline {
  return { kind: "text-baselines", features };
}

function bagOf(itemsOf: (inputs: BaselineInputs, prompt: number) => number[]): Baseline {
  return wording((inputs) => {
    const { rows, decoys } = inputs.design.dataset;
    return bagFeatures(rows.length, decoys.length, (prompt) => itemsOf(inputs, prompt));
  });
}

function fromModel(
  kind: BaselineKind,
  features: (pass: ModelPass, isSettled?: boolean) => Made,
): Baseline {
  return { kind, features: ({ pass, isSettled }) => features(pass as ModelPass, isSettled) };
}

/** Features that may tell the labels apart with no help from the model's layers. */
export const BASELINES = {
  tokens: bagOf(({ tokensOf }, prompt) => tokensOf(prompt)),
  tokenPairs: bagOf(({ tokensOf }, prompt) => tokenPairs(tokensOf(prompt))),
  firstToken: bagOf(({ tokensOf }, prompt) => tokensOf(prompt).slice(0, 1)),
  lastToken: bagOf(({ tokensOf }, prompt) => tokensOf(prompt).slice(-1)),
  length: wording(({ design: { dataset }, tokensOf }) => {
    const prompts = range(dataset.rows.length + dataset.decoys.length);
    return hatFeatures(dataset.rows.length, [prompts.map((prompt) => tokensOf(prompt).length)]);
  }),
  repeats: wording(({ design }) => arrangementFeatures(design)),
  columns: wording(({ design }) => columnFeatures(design)),
  meanEmbedding: fromModel("word-meanings", ({ prompts, embeddings }, isSettled) =>
    meanEmbeddingFeatures(prompts, embeddings, !isSettled),
  ),
  lastWordEmbedding: fromModel("word-meanings", ({ embeddings }) =>
    prepareFeatures(embeddings.lastWord),
  ),
  tokensRead: fromModel("word-meanings", ({ embeddings }) => tokensReadFeatures(embeddings)),
  surprisal: fromModel("surprisal", async ({ prompts, embeddings, tokenLogProbabilities }) =>
    surprisalFeatures(prompts, await tokenLogProbabilities(), embeddings.lastWords),
  ),
};

export type BaselineName = keyof typeof BASELINES | "randomWeights";
/** Those that every version of a result has. */
export type TextBaselineName = "tokens" | "tokenPairs" | "firstToken" | "lastToken" | "length";

/** What any baseline scored. */
export interface BaselineScore extends Estimate {
  auroc: number;
  /** For `columns`: the one that was strongest alone, unless all together were stronger. */
  column?: string;
}

export interface ProbedBaseline extends Probed {
  name: BaselineName;
  score: BaselineScore;
}

/** The baselines of one kind, with the same probe and folds as a layer gets. */
export async function probeBaselines(
  plan: Plan,
  kind: BaselineKind,
  inputs: Omit<BaselineInputs, "design">,
): Promise<ProbedBaseline[]> {
  const { design, task } = plan;
  const chosen = Object.entries(BASELINES).filter(([, baseline]) => baseline.kind === kind);
  const baselines: ProbedBaseline[] = [];
  for (const [name, { features }] of chosen) {
    await task.step("Probing baselines", baselines.length, chosen.length);
    const made = await features({ ...inputs, design });
    const candidates: Iterable<Candidate> = "penalty" in made ? [{ features: made }] : made;
    let strongest: ProbedBaseline | undefined;
    for (const { features, column, isExtra } of candidates) {
      const probed = await probeFeatures(plan, features);
      if (isExtra && !addsTo(design, [...baselines, strongest], probed)) continue;
      const score = {
        ...estimate(design, probed.scores),
        auroc: mean(probed.byGroup),
        ...(column && { column }),
      };
      if (!strongest || score.auroc > strongest.score.auroc)
        strongest = { name: name as BaselineName, ...probed, score };
    }
    if (strongest) baselines.push(strongest);
  }
  return baselines;
}

/** In standard errors, how far above chance these AUROCs by group are. */
export function leadOverChance(
  { target, folds }: Design,
  byGroup: Float64Array,
  widened = true,
): number {
  const leads = byGroup.map((value) => value - target.chance);
  return tStatistic(leads, { folds: widened ? folds.count : undefined, floor: AUROC_FLOOR });
}

/** For `ErrorModel`: a quarter of one group's AUROC. */
export const AUROC_FLOOR = 0.25;
/** From here on, a baseline leaves a layer no room to do better. */
export const TOO_EASY = 0.95;
/** On large data a baseline can be reliably above chance by too little to matter. */
const MIN_GIVEAWAY = 0.57;

function givesAway(design: Design, byGroup: Float64Array): boolean {
  return mean(byGroup) >= MIN_GIVEAWAY && leadOverChance(design, byGroup) > 2;
}

/** An extra must gain this much, or a leak that a simpler baseline explains would go by its name. */
const MIN_EXTRA_GAIN = 0.01;

function addsTo(
  design: Design,
  earlier: readonly (ProbedBaseline | undefined)[],
  { byGroup }: Probed,
): boolean {
  const best = Math.max(...earlier.map((baseline) => baseline?.score.auroc ?? 0));
  return givesAway(design, byGroup) && mean(byGroup) >= best + MIN_EXTRA_GAIN;
}

/** The baselines that give the label away, the strongest first. */
export function findGiveaways(
  design: Design,
  baselines: readonly ProbedBaseline[],
): ProbedBaseline[] {
  return baselines
    .filter(({ byGroup }) => givesAway(design, byGroup))
    .sort((a, b) => b.score.auroc - a.score.auroc);
}
