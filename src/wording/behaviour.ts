import type { Behaviour } from "../analyses/behaviour.js";
import type { MatchedOutputs } from "../analyses/matched-pairs.js";
import type { Findings } from "../analyses/result.js";
import type { Dataset } from "../data/dataset.js";
import { ALPHA } from "../stats/index.js";
import { capitalised, counted, listed, percent, pValue } from "./format.js";
export function wordBehaviour(found: Findings<Behaviour>, labels: Dataset["labels"]): Behaviour {
  const { gap } = found;
  return {
    ...found,
    sentence: gap === null ? noAnswer(found) : describeGap(labels, { ...found, gap }),
  };
}

type Named = Pick<Behaviour, "answers" | "fromColumns">;

/** Each answer in a sentence: `"Yes"`, or `the "right" answer` for a column's. */
export function answerNames({ answers, fromColumns }: Named, [open, close] = '""'): string[] {
  return answers.map((answer) =>
    fromColumns ? `the ${open}${answer}${close} answer` : `${open}${answer}${close}`,
  );
}

export function noAnswer(found: Named & Pick<Behaviour, "answerMass">): string {
  return (
    `${capitalised(listed(answerNames(found)))} hold only ${fine(found.answerMass)} of the ` +
    "probability where the model chooses between them, so no gap is reported. Try another " +
    "--answer-prompt, answers in the model's own words, or a chat model."
  );
}

export function measuredLeftOut(columns: readonly string[]): string {
  return (
    `${listed(columns.map((column) => `"${column}"`))} hold a model's answers from an earlier ` +
    "study, so they are left out of the baselines and of transfer."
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
  const { probabilities, gap, p, pColumn, flips, unlikeTwins, gapOverDecoy, pOverDecoy } = found;
  const names = answerNames(found);
  const towards = (value: number) =>
    `${Math.abs(value).toFixed(2)} log-odds towards ${names[value > 0 ? 0 : 1]}`;
  const shares = probabilities && [
    `${fine(probabilities.negative)} after "${negative}" prompts`,
    `${fine(probabilities.positive)} after "${positive}" ones`,
    ...(probabilities.decoy === null ? [] : [`${fine(probabilities.decoy)} after decoys`]),
  ];
  const opening = `Given only the two answers, the model's probability of ${names[0]} is ${listed(shares ?? [])}.`;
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
  if (unlikeTwins) {
    sentences.push(
      `In ${counted(unlikeTwins, "pair")} the twins have different answers, so the gap also ` +
        "holds any liking for the answers' own words.",
    );
  }
  return sentences.join(" ");
}

/** A framing often moves a probability by less than a whole percent. */
function fine(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
