import type { Behaviour } from "../analyses/behaviour.js";
import type { MatchedOutputs } from "../analyses/matched-pairs.js";
import type { Findings } from "../analyses/result.js";
import type { Dataset } from "../data/dataset.js";
import { ALPHA } from "../stats/index.js";
import { listed, percent, pValue } from "./format.js";
export function wordBehaviour(found: Findings<Behaviour>, labels: Dataset["labels"]): Behaviour {
  const { gap } = found;
  return {
    ...found,
    sentence: gap === null ? noAnswer(found) : describeGap(labels, { ...found, gap }),
  };
}

export function noAnswer({
  answers,
  answerMass,
}: Pick<Behaviour, "answers" | "answerMass">): string {
  return (
    `"${answers[0]}" and "${answers[1]}" hold only ${(100 * answerMass).toFixed(1)}% of the next ` +
    "token's probability, so no gap is reported. Try another --answer-prompt, or a chat model."
  );
}

export function wordMatched(outputs: Findings<MatchedOutputs>): MatchedOutputs {
  const { filler } = outputs;
  if (!filler) return { ...outputs, fillerNote: null };
  const habit = filler.opening === "" ? "are blank" : `begin with "${filler.opening}"`;
  const fillerNote =
    `${percent(filler.share)} of the continuations ${habit} whatever the prompt. They are mostly ` +
    "filler, so matching them says little about what the model would answer.";
  return { ...outputs, fillerNote };
}

function describeGap(
  { negative, positive }: Dataset["labels"],
  {
    answers,
    probabilities,
    gap,
    p,
    pColumn,
    flips,
    gapOverDecoy,
    pOverDecoy,
  }: Findings<Behaviour> & { gap: number },
): string {
  const towards = (value: number) =>
    `${Math.abs(value).toFixed(2)} log-odds towards "${answers[value > 0 ? 0 : 1]}"`;
  const shares = probabilities && [
    `${fine(probabilities.negative)} after "${negative}" prompts`,
    `${fine(probabilities.positive)} after "${positive}" ones`,
    ...(probabilities.decoy === null ? [] : [`${fine(probabilities.decoy)} after decoys`]),
  ];
  const opening = `Given only the two answers, the model's probability of "${answers[0]}" is ${listed(shares ?? [])}.`;
  if (p === null || flips === null) {
    return `${opening} That is ${towards(gap)}. Without pairs, any other difference between the two sets could be the cause.`;
  }
  const effect = (size: number, chance: number, note = "") =>
    chance <= ALPHA
      ? `moves the answer ${towards(size)} (${pValue(chance)}${note})`
      : `does not reliably move the answer (${towards(size)}, ${pValue(chance)}${note})`;
  const byColumn = pColumn ? `, counting each value of "${pColumn}" once` : "";
  const sentences = [opening, `The "${positive}" wording ${effect(gap, p, byColumn)}.`];
  if (typeof gapOverDecoy === "number" && typeof pOverDecoy === "number") {
    sentences.push(`Compared with decoys, it ${effect(gapOverDecoy, pOverDecoy)}.`);
  }
  sentences.push(`The answer flips in ${flips.total} of ${flips.pairs} pairs.`);
  return sentences.join(" ");
}

/** A framing often moves a probability by less than a whole percent. */
function fine(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
