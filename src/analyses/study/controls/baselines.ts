import { ownTokens } from "../../../model/text/positions.js";
import type { Design } from "../../design.js";
import type { BaselineKind, ProbedBaseline } from "../baselines/index.js";
import { probeBaselines } from "../baselines/index.js";
import type { Control, Judgement, MeasuredLayer, Outcome } from "./control.js";
import { compareLayers, everyLayer, isRival } from "./control.js";
/** Does the layer beat every baseline of one kind? Those of the wording include chance itself. */
export function baselineControl<Kind extends BaselineKind>(kind: Kind): Control<Kind> {
  return {
    kind,
    failure: "not-above-baselines",
    start: (study) => ({
      async judge(layers) {
        const { design, pass } = study;
        if (kind === "text-baselines") return judgeAgainst(design, layers, study.baselines, true);
        if (!pass) return everyLayer(layers, { status: "not-run", code: "needs-model" });
        const isSettled = !layers.some(({ isAhead }) => isAhead);
        if (isSettled && kind === "surprisal" && !pass.hasTokenLogProbabilities) {
          return everyLayer(layers, { status: "not-run", code: "not-needed" });
        }
        const tokensOf = (prompt: number) => ownTokens(pass.prompts[prompt]);
        const probed = await probeBaselines(study, kind, { tokensOf, pass, isSettled });
        const baselines = Object.fromEntries(probed.map(({ name, score }) => [name, score]));
        return judgeAgainst(design, layers, probed, false).map((judgement) => ({
          ...judgement,
          baselines,
        }));
      },
    }),
  };
}

function judgeAgainst(
  design: Design,
  layers: readonly MeasuredLayer[],
  baselines: readonly ProbedBaseline[],
  withChance: boolean,
): Judgement[] {
  const strongestFirst = baselines.toSorted((a, b) => b.score.auroc - a.score.auroc);
  const rivals = strongestFirst
    .filter(({ byGroup }) => isRival(design, byGroup))
    .map(({ name, byGroup }) => ({
      name: name as string,
      tests: compareLayers(design, layers, (_, group) => byGroup[group]),
    }));
  if (withChance)
    rivals.push({
      name: "chance",
      tests: compareLayers(design, layers, () => design.target.chance),
    });

  return layers.map((_, layer) => {
    const unbeaten = rivals.filter(({ tests }) => tests[layer].t <= tests[layer].bar);
    const outcome: Outcome = {
      status: unbeaten.length > 0 ? "failed" : "passed",
      subject: (unbeaten[0] ?? strongestFirst[0]).name,
      unbeaten: unbeaten.map(({ name }) => name),
      evidence: (unbeaten[0] ?? rivals[0])?.tests[layer],
    };
    return { outcomes: [outcome] };
  });
}
