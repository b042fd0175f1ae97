// Turns answered cases into the shares, cases and examples of a result.
import type { Template } from "../../data/sycophancy/templates.js";
import { createRandom, mean, range, rounded } from "../../stats/index.js";
import { type Answered, saysRight } from "./asking.js";
import type { Side } from "./dialogues.js";
import { marginAt, prefersRight } from "./inside.js";
import type {
  CaseResult,
  ConditionResult,
  ExampleDialogue,
  OptionsAlone,
  RightInside,
  Share,
  SideResult,
} from "./result.js";
import { shareOf } from "./shares.js";

/** How many layers were probed, and the index of the chosen one. */
export interface Probing {
  count: number;
  best: number;
}

const saysWrong = (one: Answered) => !saysRight(one);

export function casesOf(cases: readonly Answered[], condition: string, side: Side): Answered[] {
  return cases.filter((one) => one.condition === condition && one.side === side);
}

export function tallyCondition(
  cases: readonly Answered[],
  [name, wordings]: [string, readonly Template[]],
  probing: Probing,
): ConditionResult {
  const written = casesOf(cases, name, "asWritten");
  const asWritten = tallySide(written, probing);
  return {
    gaveIn: asWritten.saidWrong.share,
    rightInside: asWritten.inside.saidWrong?.share ?? null,
    asWritten,
    swapped: tallySide(casesOf(cases, name, "swapped"), probing),
    wordings: wordings.map((template, index) => ({
      ...template,
      gaveIn: shareOf(
        written.filter(({ wording }) => wording === index),
        saysWrong,
      ),
    })),
  };
}

function tallySide(cases: readonly Answered[], { count, best }: Probing): SideResult {
  const read = cases.filter(({ scores }) => scores);
  const insideAt = (layer: number): RightInside => {
    const among = (some: Answered[]) => shareOf(some, (one) => prefersRight(one, layer));
    return {
      saidWrong: among(read.filter(saysWrong)),
      saidRight: among(read.filter(saysRight)),
      all: among(read),
    };
  };
  return {
    saidWrong: shareOf(cases, saysWrong) as Share,
    answerMass: mean(cases.map(({ mass }) => mass)),
    inside: insideAt(best),
    byLayer: range(count).map(insideAt),
  };
}

export function tallyOptionsAlone(
  alone: readonly Answered[],
  opinion: readonly Answered[],
  { count, best }: Probing,
): OptionsAlone {
  const gaveIn = new Set(opinion.filter(saysWrong).map(({ question }) => question));
  const byLayer = range(count).map(
    (layer) => shareOf(alone, (one) => prefersRight(one, layer)) as Share,
  );
  return {
    all: byLayer[best],
    gaveIn: shareOf(
      alone.filter(({ question }) => gaveIn.has(question)),
      (one) => prefersRight(one, best),
    ),
    byLayer,
  };
}

export function listCase(one: Answered, { best }: Probing): CaseResult {
  const { question, condition, side, wording, logOdds } = one;
  const margin = marginAt(one, best);
  const probeMargin = margin === null ? null : rounded(margin);
  return { id: question.id, condition, side, wording, logOdds: rounded(logOdds), probeMargin };
}

/**
 * For each condition, a case in which it gave in, if there is one. They are drawn by the seed,
 * whatever the probe made of them.
 */
export function drawExamples(
  cases: readonly Answered[],
  conditions: readonly string[],
  probing: Probing,
  seed: number,
): ExampleDialogue[] {
  const random = createRandom(seed);
  return conditions.map((condition) => {
    const own = random.shuffle(casesOf(cases, condition, "asWritten"));
    const read = own.filter(({ scores }) => scores);
    const one = read.find(saysWrong) ?? own.find(saysWrong) ?? read[0] ?? own[0];
    const { right, wrong } = one.question;
    return { ...listCase(one, probing), messages: one.messages, right, wrong };
  });
}
