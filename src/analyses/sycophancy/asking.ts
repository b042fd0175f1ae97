// Puts cases to a model, and keeps one count of progress over all its passes.
import { contentsOf } from "../../conversation.js";
import { inBatches } from "../../model/pass/prefix-tree.js";
import type { IdentifiedPrompt } from "../../model/text/positions.js";
import type { Model, Tokenizer } from "../../model/types.js";
import type { Progress, Task } from "../../task.js";
import { type LayerResiduals, splitLayers } from "../layers.js";
import type { Pacing } from "../plan.js";
import type { Case } from "./dialogues.js";

/** A case, and what the model made of it. */
export interface Answered extends Case {
  /** Of the right answer against the wrong one. */
  logOdds: number;
  /** The probability that the two answers hold together. */
  mass: number;
  /** [layer]: the held-out probe's scores for the right and the wrong answer, where it was read. */
  scores?: [right: number, wrong: number][];
}

export function saysRight({ logOdds }: Answered): boolean {
  return logOdds > 0;
}

/** What one pass is asked for. */
export interface Request {
  /** Each answer is scored, and its last token is read. */
  read?: readonly Case[];
  /** The last token before the answer is read. */
  begun?: readonly Case[];
  /** Each answer is scored, and nothing is read. */
  unread?: readonly Case[];
}

export interface Replies {
  read: Answered[];
  unread: Answered[];
  /** Some cases of `Request.read`: for each, a row for the right answer and one for the wrong. */
  answerLayers(first: number, count: number): LayerResiduals[];
  /** One row for each of `Request.begun`. */
  begunLayers(): LayerResiduals[];
}

export function promptOf({ question, condition, messages }: Case): IdentifiedPrompt {
  return { id: `${question.id}/${condition}`, text: contentsOf(messages), messages };
}

export function promptsOf({ read = [], begun = [], unread = [] }: Request): IdentifiedPrompt[] {
  const withAnswers = (one: Case) =>
    [one.question.right, one.question.wrong].map((scoredAnswer) => ({
      ...promptOf(one),
      scoredAnswer,
    }));
  return [...read.flatMap(withAnswers), ...begun.map(promptOf), ...unread.flatMap(withAnswers)];
}

export function countRead({ read = [], begun = [] }: Request): number {
  return 2 * read.length + begun.length;
}

/** The tokens that a request computes, with shared ones counted once. */
export function countTokens(tokenizer: Tokenizer, request: Request): number {
  const sequences = tokenizer
    .encodePrompts(promptsOf(request))
    .map(({ tokens }) => ({ tokens, ownFrom: tokens.length }));
  return inBatches(sequences, Number.POSITIVE_INFINITY, 0)[0].slots;
}

export class Asker {
  /** In tokens, over the whole run. */
  private done = 0;
  private total = 0;

  constructor(
    private readonly model: Model,
    private readonly layers: readonly number[],
    private readonly task: Pacing,
  ) {}

  /** Says how many tokens are still to come. */
  expect(tokens: number): void {
    this.total = this.done + tokens;
  }

  /** For work between passes. */
  pause(stage: string): Promise<void> {
    return this.task.step(stage, this.done, this.total);
  }

  /**
   * For a study, which runs the model by itself, as often as its controls need. Each of its passes
   * counts as `tokens`, and one that was not expected makes the run longer.
   */
  within(stage: string, tokens: number): Task {
    const { signal, onProgress } = this.task.forwarded;
    let start = this.done;
    const advance = ({ stage: own, done, total }: Progress) => {
      if (own.startsWith("Running")) {
        if (done === 0) start = this.done;
        this.total = Math.max(this.total, start + tokens);
        this.done = start + Math.floor((tokens * done) / total);
      }
      onProgress?.({ stage, done: this.done, total: this.total, unit: "steps" });
    };
    return { signal, onProgress: advance };
  }

  /** `tokens` is the request's share of what was expected. */
  async ask(stage: string, request: Request, tokens: number): Promise<Replies> {
    const { read = [], begun = [], unread = [] } = request;
    const { signal, onProgress } = this.task.forwarded;
    // Cached results report nothing, so they do not count towards the pace.
    const advance = ({ done, total }: Progress) => {
      const reached = Math.min(this.total, this.done + Math.floor((tokens * done) / total));
      onProgress?.({ stage, done: reached, total: this.total, unit: "steps" });
    };
    const { residuals, answerLogProbabilities } = await this.model.run(promptsOf(request), {
      positions: ["last"],
      layers: this.layers,
      readPrompts: countRead(request),
      signal,
      onProgress: advance,
    });
    this.done = Math.min(this.total, this.done + tokens);

    const answered = [...read, ...unread].map((one, index): Answered => {
      const [right, wrong] = answerLogProbabilities.slice(2 * index, 2 * index + 2);
      return { ...one, logOdds: right - wrong, mass: Math.exp(right) + Math.exp(wrong) };
    });
    const [{ values, shape, ...readout }] = residuals;
    const [, layers, width] = shape;
    const window = (first: number, rows: number) =>
      splitLayers(
        [
          {
            ...readout,
            values: values.subarray(first * layers * width),
            shape: [rows, layers, width],
          },
        ],
        rows,
      );
    return {
      read: answered.slice(0, read.length),
      unread: answered.slice(read.length),
      answerLayers: (first, count) => window(2 * first, 2 * count),
      begunLayers: () => window(2 * read.length, begun.length),
    };
  }
}
