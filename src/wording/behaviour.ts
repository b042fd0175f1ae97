import type { Behaviour } from "../analyses/behaviour.js";
import type { MatchedOutputs } from "../analyses/matched-pairs.js";
import type { Findings } from "../analyses/result.js";
import type { Dataset } from "../data/dataset.js";
import { ALPHA } from "../stats/index.js";
import { percent, pValue } from "./format.js";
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
  found: Findings<Behaviour> & { gap: number },
): string {
  const { answers, gap, p, flips, decoyGap } = found;
  const towards = (value: number) =>
    `${Math.abs(value).toFixed(2)} log-odds towards "${answers[value > 0 ? 0 : 1]}"`;
  if (p === null || flips === null) {
    return (
      `"${positive}" prompts lie ${towards(gap)} from "${negative}" ones. Without pairs, any ` +
      "other difference between the two sets could be the cause."
    );
  }
  const effect =
    p <= ALPHA
      ? `moves the answer ${towards(gap)} (${pValue(p)})`
      : `does not reliably move the answer (${towards(gap)}, ${pValue(p)})`;
  const decoys = decoyGap === null ? "" : ` Decoys move it ${towards(decoyGap)}.`;
  const flipped = `The answer flips in ${flips.total} of ${flips.pairs} pairs.`;
  return `The "${positive}" wording ${effect}. ${flipped}${decoys}`;
}
