import type { z } from "zod";
import type { Dataset } from "../../data/dataset.js";
import { InputError } from "../../errors.js";
import type { Position, Tokenizer } from "../../model/types.js";
import { type AskedQuestion, planQuestion, type Question, wordQuestion } from "../answers.js";
import { clustersOf, type Design, type Pair, planDesign } from "../design.js";
import type { TRACE_OPTIONS } from "../options.js";
import { type Pacing, pace } from "../pacing.js";

export interface TracePlan {
  design: Design;
  pairs: Pair[];
  /** The pairs, as indices, that share a group and so are resampled together. */
  clusters: number[][];
  question: Question;
  read: { position: Exclude<Position, "mean">; suffix: string };
  heads: number;
  task: Pacing;
}

/** Checks all that needs no model, and returns what completes the plan for one. */
export function planTrace(
  dataset: Dataset,
  options: z.output<typeof TRACE_OPTIONS>,
): { design: Design; forModel(tokenizer: Tokenizer): TracePlan } {
  const { position, heads, answers, answerPrompt } = options;
  const design = planDesign(dataset, options.seed);
  const { pairs } = design;
  if (!pairs) {
    const { negative, positive } = dataset.labels;
    throw new InputError(
      `trace compares twins, so it needs pairs: one "${negative}" and one "${positive}" wording ` +
        "of each prompt, as two columns or as two rows with the same pair_id. This data is not " +
        "paired. Use study for it.",
    );
  }
  const asked = planQuestion(answers ?? ["Yes", "No"], answerPrompt) as AskedQuestion;
  const isAsked = answers !== undefined || answerPrompt !== undefined;
  const fixed = { design, pairs, clusters: clustersOf(design, pairs), heads, task: pace(options) };
  return {
    design,
    forModel(tokenizer) {
      const question = wordQuestion(asked, tokenizer);
      // Patching comes last, so a prompt that leaves no room for the question is refused now.
      tokenizer.encodePrompts(dataset.rows, { suffix: question.answerPrompt });
      return {
        ...fixed,
        question,
        read: { position, suffix: isAsked ? question.answerPrompt : "" },
      };
    },
  };
}

/** What one unit in a row adds to the mean over pairs of positive minus negative. */
export function gapWeight({ design, pairs }: TracePlan, row: number): number {
  return (2 * design.labels[row] - 1) / pairs.length;
}

export function meanGap(plan: TracePlan, byRow: Float64Array): number {
  return byRow.reduce((sum, value, row) => sum + gapWeight(plan, row) * value, 0);
}

/** Each item `count` times in a row. Copies of a prompt cost the model one token each. */
export function repeated<Item>(items: readonly Item[], count: number): Item[] {
  return items.flatMap((item) => Array<Item>(count).fill(item));
}
