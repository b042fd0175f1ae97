import { createProbe, type HeldOut, type LinearFit, rounded, TIE } from "../../stats/index.js";
import type { Design } from "../design.js";
import { featuresOf, type LayerResiduals } from "../layers.js";
import type { Plan } from "../plan.js";
import type { Findings } from "../result.js";
import { scoreTokens } from "../token-scores.js";
import type { ExamplePrompt } from "./result.js";
import type { ModelPass } from "./source.js";

type Candidate = Omit<Findings<ExamplePrompt>, "tokens"> & { prompt: number; fold: number };

/** The few prompts that say most about a layer's probe, scored token by token. */
export async function examplePrompts(
  { design, probe, task }: Plan,
  { model, prompts, read }: ModelPass,
  layer: LayerResiduals,
  heldOut: HeldOut,
): Promise<Findings<ExamplePrompt>[]> {
  const candidates = choose(design, heldOut);
  // Joining the folds that are not needed spares their fits, and changes none that is needed.
  const needed = new Set(candidates.map(({ fold }) => fold));
  const folds = design.folds.ofRow.map((fold) => (needed.has(fold) ? fold : design.folds.count));
  const fits = await createProbe(probe, featuresOf(layer), design.target, task.quiet).fitFolds(
    folds,
    design.guards,
  );
  const chosen = candidates.filter(({ fold }) => fits.has(fold));
  if (chosen.length === 0) return [];

  const { site, center, suffix } = read;
  const options = { layers: [layer.layer], site, center, suffix, cache: true, ...task.quiet };
  const fitOf = (prompt: number) => fits.get(chosen[prompt].fold) as LinearFit;
  const tokens = await scoreTokens(
    model,
    chosen.map(({ prompt }) => prompts[prompt]),
    options,
    fitOf,
  );
  return chosen.map(({ id, role, score }, prompt) => ({
    id,
    role,
    score: rounded(score),
    tokens: tokens[prompt].map((token) => ({ ...token, score: rounded(token.score) })),
  }));
}

function choose({ dataset, folds, decoyFolds }: Design, { scores, decoyScores }: HeldOut) {
  const rows = dataset.rows.map(({ id, label }, row): Candidate => {
    const role = label === 1 ? "positive" : "negative";
    return { id, prompt: row, role, score: scores[row], fold: folds.ofRow[row] };
  });
  const decoys = dataset.decoys.map(({ id }, decoy): Candidate => {
    return {
      id,
      prompt: rows.length + decoy,
      role: "decoy",
      score: decoyScores[decoy],
      fold: decoyFolds[decoy],
    };
  });
  const ascending = [...rows, ...decoys].sort((a, b) => a.score - b.score);
  const lowest = (role: string) => ascending.find((one) => one.role === role && one.score < -TIE);
  const highest = (role: string) =>
    ascending.findLast((one) => one.role === role && one.score > TIE);
  // The clearest of each label, and then the worst mistakes.
  const picks = [
    highest("positive"),
    lowest("negative"),
    highest("decoy"),
    highest("negative"),
    lowest("positive"),
  ];
  return picks.filter((candidate) => candidate !== undefined);
}
