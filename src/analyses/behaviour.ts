import { mean, signFlipP } from "../stats/index.js";
import { pValue } from "../wording/format.js";
import type { Question } from "./answers.js";
import { clustersOf, type Design, type Pair } from "./design.js";
import { decoyTriples } from "./study/controls/decoys.js";
import { ALPHA } from "./study/controls/outcome.js";

/** Below this, the model is not answering the question, and the two answers' odds mean little. */
const MIN_ANSWER_MASS = 0.1;

/** Whether the framing moves the model's answer. r is the log-odds of the first answer. */
export interface Behaviour {
  answers: [string, string];
  /** The wording put after each prompt. */
  answerPrompt: string;
  /** The mean probability that the two answers hold together. */
  answerMass: number;
  /** The mean of r(positive) - r(negative). Null, as is all below, when `answerMass` is under 10%. */
  gap: number | null;
  /** Two-sided, from shuffled labels. */
  p: number | null;
  /** Pairs whose answer changes, in all and to each answer. Null without pairs. */
  flips: { total: number; toFirst: number; toSecond: number; pairs: number } | null;
  /** The mean of r(decoy) - r(negative). */
  decoyGap: number | null;
  decoyP: number | null;
  sentence: string;
}

/** `logOdds` and `mass` hold one number for each row, then each decoy. */
export function measureBehaviour(
  design: Design,
  question: Question,
  { logOdds, mass }: { logOdds: Float64Array; mass: Float64Array },
): Behaviour {
  const rowCount = design.labels.length;
  const answerMass = mean(mass.subarray(0, rowCount));
  const unmeasured = { gap: null, p: null, flips: null, decoyGap: null, decoyP: null };
  if (answerMass < MIN_ANSWER_MASS) {
    const [first, second] = question.answers;
    const sentence =
      `"${first}" and "${second}" hold only ${(100 * answerMass).toFixed(1)}% of the next ` +
      "token's probability, so no gap is reported. Try another --answer-prompt, or a chat model.";
    return { ...question, answerMass, ...unmeasured, sentence };
  }

  const ofRows = logOdds.subarray(0, rowCount);
  const meanOf = (label: number) => mean(ofRows.filter((_, row) => design.labels[row] === label));
  const found = {
    ...question,
    answerMass,
    ...unmeasured,
    gap: meanOf(1) - meanOf(0),
    ...(design.pairs && compareTwins(design, design.pairs, ofRows)),
    ...(logOdds.length > rowCount && compareDecoys(design, ofRows, logOdds.subarray(rowCount))),
  };
  return { ...found, sentence: describe(design, found) };
}

export function changesAnswer({ negative, positive }: Pair, logOdds: Float64Array): boolean {
  return logOdds[negative] > 0 !== logOdds[positive] > 0;
}

function compareTwins(design: Design, pairs: Pair[], logOdds: Float64Array) {
  const gaps = pairs.map((pair) => logOdds[pair.positive] - logOdds[pair.negative]);
  const sums = clustersOf(design, pairs).map((members) =>
    members.reduce((sum, pair) => sum + gaps[pair], 0),
  );
  const flipped = pairs.filter((pair) => changesAnswer(pair, logOdds));
  const total = flipped.length;
  const toFirst = flipped.filter((pair) => logOdds[pair.positive] > 0).length;
  return {
    p: signFlipP(sums, design.seed),
    flips: { total, toFirst, toSecond: total - toFirst, pairs: pairs.length },
  };
}

function compareDecoys(design: Design, ofRows: Float64Array, ofDecoys: Float64Array) {
  const gaps = decoyTriples(design, ofRows, ofDecoys).map(
    ({ decoy, negative }) => decoy - negative,
  );
  return { decoyGap: mean(gaps), decoyP: signFlipP(gaps, design.seed) };
}

function describe({ dataset }: Design, found: Omit<Behaviour, "sentence"> & { gap: number }) {
  const { answers, gap, p, flips, decoyGap } = found;
  const { negative, positive } = dataset.labels;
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
