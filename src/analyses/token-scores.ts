import type { CaptureOptions } from "../model/options.js";
import type { Model, Prompt } from "../model/types.js";
import { scoreRows } from "../stats/features/standardize.js";
import type { LinearFit } from "../stats/index.js";
import type { TokenScore } from "./result.js";

/**
 * Scores each token of each prompt's own text, prompt `i` with `fitOf(i)`. `read` names one layer.
 * Tokens that spell a character together get the score of their last, which has seen them all.
 */
export async function scoreTokens(
  model: Model,
  prompts: readonly Prompt[],
  read: Omit<CaptureOptions, "position" | "onResidual">,
  fitOf: (prompt: number) => LinearFit,
): Promise<TokenScore[][]> {
  const columns = model.info.width;
  const encoded = model.tokenizer.encodePrompts(prompts, {
    suffix: read.suffix,
    marks: read.marks,
  });
  const scores = encoded.map(({ tokens }) => new Float64Array(tokens.length));
  await model.capture(encoded, {
    ...read,
    position: "all",
    onResidual({ prompt, token, values }) {
      const rows = { data: values, rows: values.length / columns, columns };
      scores[prompt].set(scoreRows(fitOf(prompt), rows), token);
    },
  });
  return encoded.map(({ tokens, textStart, textEnd }, prompt) =>
    model.tokenizer
      .view(tokens.slice(textStart, textEnd))
      .map(({ text, end }) => ({ text, score: scores[prompt][textStart + end - 1] })),
  );
}
