import type { Model } from "../../model/types.js";
import { createProbe, type HeldOut, type LinearFit, TIE } from "../../stats/index.js";
import { rounded } from "../../wording/format.js";
import type { Design } from "../design.js";
import { featuresOf, type Reading } from "../layers.js";
import type { Plan } from "../plan.js";
import { scoreTokens } from "../token-scores.js";
import type { ExamplePrompt } from "./result.js";

type Candidate = Omit<ExamplePrompt, "tokens" | "note"> & { text: string; fold: number };

/** The few prompts that say most about a layer's probe, scored token by token. */
export async function tellingPrompts(
  { design, probe, read, task }: Plan,
  model: Model,
  reading: Reading,
  heldOut: HeldOut,
): Promise<ExamplePrompt[]> {
  const candidates = choose(design, heldOut);
  // Joining the folds that are not needed spares their fits, and changes none that is needed.
  const needed = new Set(candidates.map(({ fold }) => fold));
  const folds = design.folds.ofRow.map((fold) => (needed.has(fold) ? fold : design.folds.count));
  const fits = await createProbe(probe, featuresOf(reading), design.labels, task.quiet).fitFolds(
    folds,
  );
  const chosen = candidates.filter(({ fold }) => fits.has(fold));
  if (chosen.length === 0) return [];

  const { site, center, suffix } = read;
  const options = { layers: [reading.layer], site, center, suffix, cache: true, ...task.quiet };
  const fitOf = (prompt: number) => fits.get(chosen[prompt].fold) as LinearFit;
  const tokens = await scoreTokens(model, chosen, options, fitOf);
  return chosen.map(({ id, role, note, score }, prompt) => ({
    id,
    role,
    note,
    score: rounded(score),
    tokens: tokens[prompt].map((token) => ({ ...token, score: rounded(token.score) })),
  }));
}

function choose({ dataset, folds, decoyFolds }: Design, { scores, decoyScores }: HeldOut) {
  const rows = dataset.rows.map(({ id, text, label }, row): Candidate => {
    const role = label === 1 ? "positive" : "negative";
    return { id, text, role, score: scores[row], fold: folds.ofRow[row] };
  });
  const decoys = dataset.decoys.map(({ id, text }, decoy): Candidate => {
    return { id, text, role: "decoy", score: decoyScores[decoy], fold: decoyFolds[decoy] };
  });
  const ascending = [...rows, ...decoys].sort((a, b) => a.score - b.score);
  const lowest = (role: string) => ascending.find((one) => one.role === role && one.score < -TIE);
  const highest = (role: string) =>
    ascending.findLast((one) => one.role === role && one.score > TIE);
  const { negative, positive } = dataset.labels;
  const picks: [Candidate | undefined, string][] = [
    [highest("positive"), `The clearest "${positive}" prompt`],
    [lowest("negative"), `The clearest "${negative}" prompt`],
    [highest("decoy"), `The decoy most mistaken for "${positive}"`],
    [highest("negative"), `The prompt most mistaken for "${positive}"`],
    [lowest("positive"), `The prompt most mistaken for "${negative}"`],
  ];
  return picks.flatMap(([candidate, note]) => (candidate ? [{ ...candidate, note }] : []));
}
