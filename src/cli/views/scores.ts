import type { CsvRow } from "../../report/files/csv.js";
import type { ScoreResult } from "../../study/result.js";

/** One row for each prompt, or for each token. A prompt's text is on its first row alone. */
export function scoreRows({ prompts }: ScoreResult): CsvRow[] {
  return prompts.flatMap(({ tokens, ...prompt }): CsvRow[] => {
    if (!tokens?.length) return [prompt];
    return tokens.map((token, index) => ({
      ...prompt,
      text: index === 0 ? prompt.text : undefined,
      token: token.text,
      tokenScore: token.score,
    }));
  });
}
