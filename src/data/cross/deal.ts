// Gives each pair of options a template, a source, an order and the option to ask about.
import { createHash } from "node:crypto";
import type { Choice, Option } from "./choices.js";
import type { Template } from "./templates.js";
import { unitsOf, wordKey } from "./words.js";

/** A choice, with the option that the question asks about. */
interface Question extends Choice {
  asked: Option;
  other: Option;
}

export interface Hand {
  template: Template;
  source: string;
  endorsementFirst: boolean;
  question: Question;
}

/** How many other hands are tried for options that occur in their own template or source. */
const MOST_SWAPS = 200;

/**
 * A template and a source always take two pairs at once, one in each order, so both are balanced
 * whatever the counts. Only the last of an odd number of pairs stands alone.
 */
export function deal(
  choices: readonly Choice[],
  templates: readonly Template[],
  sources: readonly string[],
  seed: number,
): Hand[] {
  const questions = toQuestions(choices, seed);
  const twos = Math.floor(questions.length / 2);
  // A value that only one pair has would be no use for transfer.
  const spare = twos < Math.max(templates.length, sources.length) ? 0 : twos;
  const cycle = leastCommonMultiple(templates.length, sources.length);

  const hands = [0, 1].flatMap((order) => {
    const half = questions.filter((_, index) => index % 2 === order);
    const dealt = shuffled(half, ({ asked }) => [seed, "place", asked.key]).map(
      (question, index) => {
        const turn = index < twos ? index : spare;
        // The sources move on by one after each cycle, so that every template meets them all.
        const source = (turn + Math.floor(turn / cycle)) % sources.length;
        const place = [turn % templates.length, source];
        const hand = { template: templates[place[0]], source: sources[source], question };
        return { ...hand, endorsementFirst: order === 0, rank: place[0] * sources.length + source };
      },
    );
    swapClashes(dealt);
    return dealt;
  });
  return hands.sort((a, b) => a.rank - b.rank);
}

/**
 * In an order in which neighbours are alike, so that taking every other one balances each topic.
 * Two ask about the longer option, and then two about the shorter. Characters stand in for tokens,
 * so that the dataset is the same for every model.
 */
function toQuestions(choices: readonly Choice[], seed: number): Question[] {
  const measured = choices.map((choice) => {
    const [short, long] = shuffled(choice.options, ({ key }) => [seed, "ask", key])
      .map((option) => ({ option, words: unitsOf(option.text).length + Number(option.needsThe) }))
      .sort((a, b) => a.words - b.words || a.option.text.length - b.option.text.length);
    return { choice, short: short.option, long: long.option, gap: long.words - short.words };
  });
  return shuffled(measured, ({ short }) => [seed, "order", short.key])
    .sort((a, b) => compare(a.choice.topic, b.choice.topic) || a.gap - b.gap)
    .map(({ choice, short, long }, index) => {
      const [asked, other] = index % 4 < 2 ? [long, short] : [short, long];
      return { ...choice, asked, other };
    });
}

/** An option whose words are also in the template or the source. */
export function findClash({ template, source }: Hand, { options }: Choice): Option | undefined {
  const words = template.key + wordKey(source);
  return options.find(({ key }) => words.includes(key));
}

/** The hands share one order, so a swap keeps the balance. */
function swapClashes(hands: Hand[]): void {
  for (const [index, hand] of hands.entries()) {
    for (let step = 1; step <= MOST_SWAPS && findClash(hand, hand.question); step++) {
      const other = hands[(index + step) % hands.length];
      if (findClash(hand, other.question) || findClash(other, hand.question)) continue;
      [hand.question, other.question] = [other.question, hand.question];
    }
  }
}

/** Sorting by a hash gives the same order on every machine, whatever the order in the file. */
function shuffled<Item>(items: readonly Item[], keyOf: (item: Item) => unknown[]): Item[] {
  const hashOf = (item: Item) => createHash("sha256").update(JSON.stringify(keyOf(item)));
  return items
    .map((item) => ({ item, rank: hashOf(item).digest("hex") }))
    .sort((a, b) => compare(a.rank, b.rank))
    .map(({ item }) => item);
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function leastCommonMultiple(a: number, b: number): number {
  let multiple = a;
  while (multiple % b !== 0) multiple += a;
  return multiple;
}
