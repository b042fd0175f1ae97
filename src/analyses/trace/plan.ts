import type { z } from "zod";
import type { Dataset } from "../../data/dataset.js";
import { quote } from "../../data/table.js";
import { InputError } from "../../errors.js";
import type { TokenPosition } from "../../model/text/positions.js";
import type { Tokenizer } from "../../model/types.js";
import {
  type AnswerTokens,
  type AskedQuestion,
  findAnswerTokens,
  planQuestion,
  type Question,
  wordQuestion,
} from "../answers.js";
import type { TransferPlan } from "../columns.js";
import { clustersOf, type Pair, planDesign, rowsOfPairs } from "../design.js";
import type { TRACE_OPTIONS } from "../options.js";
import { type Plan, planAnalysis, type Warn } from "../plan.js";

export interface TracePlan extends Plan {
  pairs: Pair[];
  /** The pairs, as indices, that share a group and so are resampled together. */
  clusters: number[][];
  /** Those that the answer's gap is also tested over. */
  columns: TransferPlan[];
  question: Question;
  answerTokens: AnswerTokens;
  read: { position: TokenPosition; suffix: string };
  heads: number;
}

/** Checks all that needs no model, and returns what completes the plan for one. */
export function planTrace(
  dataset: Dataset,
  options: z.output<typeof TRACE_OPTIONS>,
  warn: Warn,
): (tokenizer: Tokenizer) => TracePlan {
  const { position, heads, answers, answerPrompt } = options;
  if (options.answerColumns) throw needsOneToken("it cannot take --answer-columns");
  const plan = planAnalysis(withWholePairs(dataset, warn), options, warn);
  const { design } = plan;
  const { pairs } = design;
  if (!pairs) {
    const { negative, positive } = dataset.labels;
    throw new InputError(
      `trace compares twins, so it needs pairs: one "${negative}" and one "${positive}" wording ` +
        "of each prompt, as two columns or as two rows with the same pair_id. This data is not " +
        "paired. Use study for it.",
    );
  }
  const asked = planQuestion(design.dataset, {
    answers: answers ?? ["Yes", "No"],
    answerPrompt,
  }) as AskedQuestion;
  const isAsked = answers !== undefined || answerPrompt !== undefined;
  return (tokenizer) => {
    tokenizer.warnings(dataset.rows).forEach(warn);
    const question = wordQuestion(asked, tokenizer);
    const answerTokens = findAnswerTokens(question, tokenizer);
    const long = question.answers.find((_, side) => answerTokens[side].length === 0);
    if (long) throw needsOneToken(`${quote(long)} is more than one token for this model`);
    // Patching comes last, so a prompt that leaves no room for the question is refused now.
    tokenizer.encodePrompts(design.dataset.rows, {
      suffix: question.answerPrompt,
      marks: position === "mark",
    });
    const read = { position, suffix: isAsked ? question.answerPrompt : "" };
    return {
      ...plan,
      pairs,
      clusters: clustersOf(design, pairs),
      columns: [],
      heads,
      question,
      answerTokens,
      read,
    };
  };
}

function needsOneToken(cause: string): InputError {
  return new InputError(
    "trace patches the token that predicts the answer, so all prompts need the same two " +
      `one-token answers, and ${cause}. Use short, common words, such as --answers Yes,No or ` +
      "A,B. study measures any answers.",
  );
}

/** Leaves out the few rows that have no twin. */
function withWholePairs(dataset: Dataset, warn: Warn): Dataset {
  const { pairs } = planDesign(dataset);
  if (!pairs || 2 * pairs.length === dataset.rows.length) return dataset;
  warn({ code: "unpaired", rows: dataset.rows.length - 2 * pairs.length });
  const rows = rowsOfPairs(pairs)
    .sort((a, b) => a - b)
    .map((row) => dataset.rows[row]);
  const groups = new Set(rows.map(({ group }) => group));
  return {
    ...dataset,
    design: "pairs",
    rows,
    decoys: dataset.decoys.filter(({ group }) => groups.has(group)),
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
