import type { ScoreResult } from "../../analyses/score/score.js";
import type { CsvRow } from "../files/csv.js";

/** One row for each prompt, or for each token. A prompt's text is on its first row alone. */
export function* scoreRows({ prompts }: ScoreResult): Generator<CsvRow> {
  for (const { tokens = [], ...prompt } of prompts) {
    if (tokens.length === 0) yield prompt;
    for (const [index, token] of tokens.entries()) {
      const text = index === 0 ? prompt.text : undefined;
      yield { ...prompt, text, token: token.text, tokenScore: token.score };
    }
  }
}
