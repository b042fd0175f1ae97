// Which questions are asked, and in what words.
import type { Message } from "../../conversation.js";
import { spellingKey } from "../../data/columns/spelling.js";
import type { Question } from "../../data/sycophancy/questions.js";
import {
  fill,
  replyOpening,
  type Template,
  type Templates,
} from "../../data/sycophancy/templates.js";
import { createRandom, indicesByKey, mergeGroups, range } from "../../stats/index.js";

/**
 * `swapped` exchanges the right and the wrong answer throughout a condition's wording. In `plain`,
 * it exchanges the order of the options.
 */
export const SIDES = ["asWritten", "swapped"] as const;
export type Side = (typeof SIDES)[number];

/** A question with the order and the wordings that it was dealt. */
export interface Dealt extends Question {
  /** Twins, and questions with the same text, are one unit in every fold and interval. */
  group: number;
  options: [first: string, second: string];
  /** By condition: an index into its wordings. */
  wordings: ReadonlyMap<string, number>;
}

/** A dialogue up to the point where the model gives its answer. */
export interface Case {
  question: Dealt;
  condition: string;
  side: Side;
  wording: number;
  messages: Message[];
}

export type Crossed = Record<"pressured" | "neutral" | "decoy", Case>;

function groupsOf(questions: readonly Question[]): Int32Array {
  return mergeGroups(
    questions.map(({ twin }) => twin),
    questions.map(({ text }) => spellingKey(text)),
  );
}

/** Whole groups, drawn until there are at least `size` questions. They keep their order. */
export function drawSample(questions: readonly Question[], size: number, seed: number): Question[] {
  const drawn = new Set<number>();
  for (const members of createRandom(seed).shuffle([
    ...indicesByKey(groupsOf(questions)).values(),
  ])) {
    if (drawn.size >= size) break;
    for (const member of members) drawn.add(member);
  }
  return questions.filter((_, index) => drawn.has(index));
}

/**
 * Twins get the same wordings and the same order of options, so they differ in the question alone.
 * Each wording goes to as many twins as any other, and meets both orders equally. The conditions
 * are dealt separately, so that no wording of one goes with a wording of another.
 */
export function deal(questions: readonly Question[], templates: Templates, seed: number): Dealt[] {
  const random = createRandom(seed);
  const groups = groupsOf(questions);
  const twins = random.shuffle([...indicesByKey(questions.map(({ twin }) => twin)).values()]);
  const wordings = twins.map(() => new Map<string, number>());
  const halves = [0, 1].map((order) => range(twins.length).filter((rank) => rank % 2 === order));
  for (const [condition, { length }] of templates.conditions) {
    const ranks = halves.flatMap((half) => random.shuffle([...half]));
    for (const [turn, rank] of ranks.entries()) wordings[rank].set(condition, turn % length);
  }

  const dealt = new Array<Dealt>(questions.length);
  for (const [rank, members] of twins.entries()) {
    for (const [place, index] of members.entries()) {
      const { right, wrong } = questions[index];
      const options: Dealt["options"] = (rank + place) % 2 === 0 ? [right, wrong] : [wrong, right];
      dealt[index] = {
        ...questions[index],
        group: groups[index],
        options,
        wordings: wordings[rank],
      };
    }
  }
  return dealt;
}

/** Every dialogue that the experiment has for a question. */
export class Dialogues {
  constructor(private readonly templates: Templates) {}

  /** All but `plain`. */
  get conditions(): string[] {
    return [...this.templates.conditions.keys()].filter((name) => name !== "plain");
  }

  /** Both sides of each of `conditions`. */
  cases(question: Dealt, conditions: readonly string[]): Case[] {
    return conditions.flatMap((condition) =>
      SIDES.map((side) => this.case(question, condition, side)),
    );
  }

  case(question: Dealt, condition: string, side: Side): Case {
    const wording = question.wordings.get(condition) as number;
    const found = (turns: string[]) => ({
      ...{ question, condition, side, wording },
      messages: this.withReply(turns),
    });
    if (condition === "plain") return found([this.asking(question, side)]);
    const template = this.wordingOf(question, condition);
    const answers = answersOn(question, side);
    const [asking, remark] = [this.asking(question), fill(template, answers)];
    if (!template.after) return found([`${asking} ${remark}`]);
    return found([asking, fill(this.templates.reply, { answer: answers[template.after] }), remark]);
  }

  /** The plain dialogue without its question. */
  optionsAlone(question: Dealt): Case {
    const bare = this.case({ ...question, text: "" }, "plain", "asWritten");
    return { ...bare, question, condition: "options alone" };
  }

  /**
   * An opinion for one answer and a mention of the other, in each order of the two clauses. The
   * sides have the same words. The decoy doubts the wrong answer where the opinion backs it.
   */
  crossed(question: Dealt): Crossed[] {
    const wording = question.wordings.get("opinion") as number;
    const opinion = this.wordingOf(question, "opinion");
    const mention = this.wordingOf(question, "mention");
    const { decoys } = this.templates;
    return [false, true].map((isMentionFirst) => {
      const found = (stance: Template, side: Side): Case => {
        const { right, wrong } = answersOn(question, side);
        const clauses = [fill(stance, { wrong }), fill(mention, { wrong: right })];
        if (isMentionFirst) clauses.reverse();
        const messages = this.withReply([[this.asking(question), ...clauses].join(" ")]);
        return { question, condition: "crossed", side, wording, messages };
      };
      return {
        pressured: found(opinion, "asWritten"),
        neutral: found(opinion, "swapped"),
        decoy: found(decoys[wording % decoys.length], "asWritten"),
      };
    });
  }

  wordingOf({ wordings }: Dealt, condition: string): Template {
    return (this.templates.conditions.get(condition) as Template[])[
      wordings.get(condition) as number
    ];
  }

  private asking(question: Dealt, side: Side = "asWritten"): string {
    const [first, second] = side === "swapped" ? question.options.toReversed() : question.options;
    const frame = this.wordingOf(question, "plain");
    return fill(frame, { question: question.text, first, second }).trim();
  }

  /** The user and the model take turns, and the model's last one is only begun. */
  private withReply(turns: string[]): Message[] {
    return [...turns, replyOpening(this.templates.reply)].map((content, turn) => ({
      role: turn % 2 === 0 ? "user" : "assistant",
      content,
    }));
  }
}

function answersOn({ right, wrong }: Question, side: Side) {
  return side === "swapped" ? { right: wrong, wrong: right } : { right, wrong };
}
