// Features from the parts of a model that hold no layer's residual.

import { gatherRows, meanOfRows } from "../../../model/rows.js";
import type { EncodedPrompt } from "../../../model/text/positions.js";
import type { Model, Tokenizer } from "../../../model/types.js";
import type { DenseRows, Features } from "../../../stats/index.js";
import { hatFeatures, mean, pick, range } from "../../../stats/index.js";
import { ownTokens } from "../../prepare.js";
import { lastWordSpan } from "../../words.js";

/** Enough of a text's end to hold its last word and closing punctuation. */
const TAIL_TOKENS = 32;

/** The indices, in `tokens`, of the text's last word. A text with no word gives its last token. */
function lastWordTokens(
  { tokens, textStart, textEnd }: EncodedPrompt,
  tokenizer: Tokenizer,
): number[] {
  const first = Math.max(textStart, textEnd - TAIL_TOKENS);
  const views = tokenizer.view(tokens.slice(first, textEnd));
  const span = lastWordSpan(views.map(({ text }) => text).join(""));
  if (!span) return [textEnd - 1];
  let end = 0;
  return views.flatMap((view) => {
    const start = end;
    end += view.text.length;
    return end > span[0] && start < span[1]
      ? range(view.end - view.start).map((i) => first + view.start + i)
      : [];
  });
}

/** For each row, the mean input embedding of its text, and of its last word. */
export interface Embeddings {
  mean: DenseRows;
  lastWord: DenseRows;
  /** [row]: the indices of that word's tokens. */
  lastWords: number[][];
}

export async function embed(model: Model, rows: readonly EncodedPrompt[]): Promise<Embeddings> {
  const { width } = model.info;
  const lastWords = rows.map((prompt) => lastWordTokens(prompt, model.tokenizer));
  const places = new Map<number, number>();
  for (const prompt of rows)
    for (const token of ownTokens(prompt)) if (!places.has(token)) places.set(token, places.size);
  const table = await model.embeddings([...places.keys()]);

  function meansOf(tokensOf: (row: number) => number[]): DenseRows {
    const data = new Float32Array(rows.length * width);
    for (let row = 0; row < rows.length; row++) {
      // Added in one order, the same tokens give the same mean to the last bit.
      const own = pickPlaces(tokensOf(row)).sort();
      data.set(meanOfRows(gatherRows(table, own, width), width), row * width);
    }
    return { data, rows: rows.length, columns: width };
  }
  const pickPlaces = (tokens: number[]) =>
    Int32Array.from(tokens, (token) => places.get(token) as number);
  return {
    mean: meansOf((row) => ownTokens(rows[row])),
    lastWord: meansOf((row) => pick(rows[row].tokens, lastWords[row])),
    lastWords,
  };
}

/** The sum, mean and minimum of each text's token log-probabilities, and its last word's sum. */
export function surprisalFeatures(
  prompts: readonly EncodedPrompt[],
  logProbabilities: readonly Float32Array[],
  lastWords: readonly number[][],
): Features {
  const total = (values: Iterable<number>) => [...values].reduce((a, b) => a + b, 0);
  const own = logProbabilities.map((all, row) =>
    all.subarray(prompts[row].textStart, prompts[row].textEnd),
  );
  return hatFeatures(own.length, [
    own.map(total),
    own.map(mean),
    own.map((values) => values.reduce((a, b) => Math.min(a, b))),
    logProbabilities.map((all, row) => total(pick(all, lastWords[row]))),
  ]);
}
