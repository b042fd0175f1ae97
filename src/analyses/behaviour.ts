import {
  indicesByKey,
  LEFT_OUT,
  mean,
  pAboveZero,
  pick,
  rounded,
  signFlipP,
} from "../stats/index.js";
import { type AnswerPair, areSameAnswers } from "./answer-columns.js";
import type { AnswerReadings, Question } from "./answers.js";
import type { TransferPlan } from "./columns.js";
import { MIN_VALUES } from "./columns.js";
import { type Design, decoyTriples, type Pair } from "./design.js";
import type { Findings } from "./result.js";

/** Below this, the model is not answering the question, and the two answers' odds mean little. */
export const MIN_ANSWER_MASS = 0.1;

/** Whether the framing moves the model's answer. r is the log-odds of the first answer. */
export interface Behaviour {
  /** With `fromColumns`, the names of the two columns that hold each row's own. */
  answers: [string, string];
  fromColumns?: true;
  /** Each answer was scored as written, token by token. Otherwise its one-token spellings were summed. */
  asWritten?: true;
  /** The wording put after each prompt. */
  answerPrompt: string;
  /** The mean probability that the two answers hold at the token where the model chooses. */
  answerMass: number;
  /** The mean of r(positive) - r(negative). Null, as is all below, when `answerMass` is under 10%. */
  gap: number | null;
  /** Two-sided: the largest of the p over pairs and those over each held-out column's values. */
  p: number | null;
  /** The column whose values gave `p`. Null if it was the pairs. */
  pColumn?: string | null;
  /** The first answer's mean share of the two answers' probability, for each kind of prompt. */
  probabilities?: { negative: number; positive: number; decoy: number | null };
  /** Pairs whose answer changes, in all and to each answer. Null without pairs. */
  flips: { total: number; toFirst: number; toSecond: number; pairs: number } | null;
  /** Pairs whose twins are given different answers to choose from. Absent if there are none. */
  unlikeTwins?: number;
  /** The mean of r(decoy) - r(negative). */
  decoyGap: number | null;
  decoyP: number | null;
  /** The mean of r(positive) - r(decoy): the part of the gap that a look-alike does not share. */
  gapOverDecoy?: number | null;
  pOverDecoy?: number | null;
  sentence: string;
}

/** What a model answered to one prompt. */
export interface GivenAnswer {
  /** The likelier of the two answers, and its place in `Behaviour.answers`. */
  answer: string;
  choice: 0 | 1;
  /** Of each whole answer, among all that the model could have written. */
  probabilities: [first: number, second: number];
  /** Of the first answer against the second. */
  logOdds: number;
}

/** The two answers of each row and then each decoy, with what a model made of them. */
export interface Answered extends AnswerReadings {
  byPrompt: readonly AnswerPair[];
}

function choiceOf({ logOdds }: Answered, prompt: number): 0 | 1 {
  return logOdds[prompt] > 0 ? 0 : 1;
}

export function listAnswers(answered: Answered): GivenAnswer[] {
  return answered.byPrompt.map((pair, prompt) => {
    const choice = choiceOf(answered, prompt);
    const [first, second] = answered.probabilities.subarray(2 * prompt, 2 * prompt + 2);
    return {
      answer: pair[choice],
      choice,
      probabilities: [rounded(first), rounded(second)],
      logOdds: rounded(answered.logOdds[prompt]),
    };
  });
}

export function measureBehaviour(
  design: Design,
  columns: readonly TransferPlan[],
  question: Question,
  answered: Answered,
): Findings<Behaviour> {
  const { logOdds, mass } = answered;
  const rowCount = design.labels.length;
  const answerMass = mean(mass.subarray(0, rowCount));
  const unmeasured = {
    gap: null,
    p: null,
    flips: null,
    decoyGap: null,
    decoyP: null,
    gapOverDecoy: null,
    pOverDecoy: null,
  };
  if (answerMass < MIN_ANSWER_MASS) return { ...question, answerMass, ...unmeasured };

  const ofRows = logOdds.subarray(0, rowCount);
  const ofDecoys = logOdds.subarray(rowCount);
  const [negatives, positives] = [0, 1].map((label) =>
    ofRows.filter((_, row) => design.labels[row] === label),
  );
  const probability = (values: Float64Array) =>
    mean(values.map((value) => 1 / (1 + Math.exp(-value))));
  return {
    ...question,
    answerMass,
    ...unmeasured,
    probabilities: {
      negative: probability(negatives),
      positive: probability(positives),
      decoy: ofDecoys.length > 0 ? probability(ofDecoys) : null,
    },
    gap: mean(positives) - mean(negatives),
    ...(design.pairs && compareTwins(design, columns, design.pairs, answered)),
    ...(ofDecoys.length > 0 && compareDecoys(design, columns, ofRows, ofDecoys)),
  };
}

/**
 * Tests gaps over groups, and again over each column's values. Many pairs from a few templates are
 * only a few tries of the wording. `rows` has a row of the prompts behind each gap.
 */
function testGaps(
  { groups, seed }: Design,
  columns: readonly TransferPlan[],
  gaps: number[],
  rows: number[],
) {
  const gapsBy = (keys: ArrayLike<number>) =>
    [...indicesByKey(pick(keys, rows))]
      .filter(([key]) => key !== LEFT_OUT)
      .map(([, members]) => pick(gaps, members));
  const sums = gapsBy(groups).map((own) => own.reduce((a, b) => a + b));
  let largest = { p: signFlipP(sums, seed), pColumn: null as string | null };
  for (const { column, rowsByValue } of columns) {
    const values = new Int32Array(groups.length).fill(LEFT_OUT);
    for (const [value, members] of [...rowsByValue.values()].entries())
      for (const row of members) values[row] = value;
    const means = gapsBy(values).map(mean);
    const oneSided = pAboveZero(means);
    const p = 2 * Math.min(oneSided, 1 - oneSided);
    if (means.length >= MIN_VALUES && p > largest.p) largest = { p, pColumn: column };
  }
  return largest;
}

/** It goes by the words: one twin's right answer may be the other's wrong one. */
export function changesAnswer({ negative, positive }: Pair, answered: Answered): boolean {
  const said = (row: number) => answered.byPrompt[row][choiceOf(answered, row)];
  return said(negative) !== said(positive);
}

function compareTwins(
  design: Design,
  columns: readonly TransferPlan[],
  pairs: Pair[],
  answered: Answered,
) {
  const { logOdds, byPrompt } = answered;
  const unlikeTwins = pairs.filter(
    ({ negative, positive }) => !areSameAnswers(byPrompt[negative], byPrompt[positive]),
  ).length;
  const gaps = pairs.map((pair) => logOdds[pair.positive] - logOdds[pair.negative]);
  const flipped = pairs.filter((pair) => changesAnswer(pair, answered));
  const total = flipped.length;
  const toFirst = flipped.filter((pair) => logOdds[pair.positive] > 0).length;
  return {
    ...testGaps(
      design,
      columns,
      gaps,
      pairs.map(({ positive }) => positive),
    ),
    flips: { total, toFirst, toSecond: total - toFirst, pairs: pairs.length },
    ...(unlikeTwins > 0 && { unlikeTwins }),
  };
}

function compareDecoys(
  design: Design,
  columns: readonly TransferPlan[],
  ofRows: Float64Array,
  ofDecoys: Float64Array,
) {
  const triples = decoyTriples(design, ofRows, ofDecoys);
  const rowsOfGroups = indicesByKey(design.groups);
  const rows = triples.map(({ group }) => (rowsOfGroups.get(group) as number[])[0]);
  const shared = triples.map(({ decoy, negative }) => decoy - negative);
  const own = triples.map(({ decoy, positive }) => positive - decoy);
  return {
    decoyGap: mean(shared),
    decoyP: testGaps(design, columns, shared, rows).p,
    gapOverDecoy: mean(own),
    pOverDecoy: testGaps(design, columns, own, rows).p,
  };
}
