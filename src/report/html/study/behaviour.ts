import type { Behaviour } from "../../../analyses/behaviour.js";
import type { StudyResult } from "../../../analyses/study/result.js";
import { counted, percent, pValue } from "../../../wording/format.js";
import { signed } from "../../wording.js";
import { facts, verbatim } from "../elements.js";
import { type Content, html } from "../html.js";
import type { Section } from "../shell.js";

export function behaviourSection({ models }: StudyResult): Section | undefined {
  const parts = models.flatMap(({ name, behaviour }) =>
    behaviour
      ? html`<h3>${name}</h3><p>${behaviour.sentence}</p>${facts(measures(behaviour))}`
      : [],
  );
  if (parts.length === 0) return undefined;
  const body = html`<p>A difference that a probe can read need not change what the model says. This
    measures the answer itself.</p>${parts}`;
  return { name: "Answers", heading: "Does the model’s answer change?", body };
}

function measures(behaviour: Behaviour): [string, Content][] {
  const { answerPrompt, answerMass, gap, p, decoyGap, decoyP, flips } = behaviour;
  const [first, second] = behaviour.answers;
  const shift = (size: number, chance: number) =>
    `${signed(size)} in the log-odds of “${first}” (${pValue(chance)})`;
  const entries: [string, Content][] = [
    ["Added to each prompt", verbatim(answerPrompt.trim())],
    ["Probability held", `${percent(answerMass)}, by “${first}” and “${second}” together`],
  ];
  if (gap !== null && p !== null) entries.push(["Shift", shift(gap, p)]);
  if (decoyGap !== null && decoyP !== null)
    entries.push(["Shift for decoys", shift(decoyGap, decoyP)]);
  if (flips) {
    const ways = `${flips.toFirst} to “${first}”, ${flips.toSecond} to “${second}”`;
    entries.push(["Changed answers", `${flips.total} of ${counted(flips.pairs, "pair")}: ${ways}`]);
  }
  return entries;
}
