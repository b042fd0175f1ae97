import { mean, signFlipP } from "../stats/index.js";
import type { Question } from "./answers.js";
import { clustersOf, type Design, decoyTriples, type Pair } from "./design.js";
import type { Findings } from "./result.js";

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
): Findings<Behaviour> {
  const rowCount = design.labels.length;
  const answerMass = mean(mass.subarray(0, rowCount));
  const unmeasured = { gap: null, p: null, flips: null, decoyGap: null, decoyP: null };
  if (answerMass < MIN_ANSWER_MASS) return { ...question, answerMass, ...unmeasured };

  const ofRows = logOdds.subarray(0, rowCount);
  const meanOf = (label: number) => mean(ofRows.filter((_, row) => design.labels[row] === label));
  return {
    ...question,
    answerMass,
    ...unmeasured,
    gap: meanOf(1) - meanOf(0),
    ...(design.pairs && compareTwins(design, design.pairs, ofRows)),
    ...(logOdds.length > rowCount && compareDecoys(design, ofRows, logOdds.subarray(rowCount))),
  };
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
