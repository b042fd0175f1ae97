import type { ScoredPrompt, ScoreResult } from "../../analyses/score/score.js";
import { SCORE } from "../../wording/report/commands.js";
import { signed } from "../../wording/report/names.js";
import { assertResult } from "../arguments.js";
import type { CsvRow } from "../files/csv.js";
import { printable, shorten } from "../printable.js";
import { largestSize } from "../select.js";
import { paragraph, textTable } from "./layout.js";

/** Every prompt's score, in input order. */
export function formatScore(result: ScoreResult): string {
  assertResult(result, "score");
  return [...scoreBlocks(result)].join("\n\n");
}

/** The blocks of `formatScore`, one by one, since together they may not fit in a string. */
export function* scoreBlocks(result: ScoreResult): Generator<string> {
  const { prompts } = result;
  yield paragraph(SCORE.summary(result));
  if (!prompts.some((prompt) => prompt.tokens)) yield promptTable(prompts);
  else for (const prompt of prompts) yield tokenTable(prompt);
}

function promptTable(prompts: ScoredPrompt[]): string {
  const rows = prompts.map(({ score, label, text }) => [
    signed(score),
    shorten(printable(label), 14),
    shorten(printable(text), 51),
  ]);
  return textTable([SCORE.columns, ...rows], "rll");
}

const BAR_WIDTH = 12;

function tokenTable({ score, label, text, tokens = [] }: ScoredPrompt): string {
  const limit = largestSize(tokens.map((token) => token.score)) || 1;
  const rows = tokens.map((token) => {
    const length = Math.round((BAR_WIDTH * Math.abs(token.score)) / limit);
    const [left, right] = token.score < 0 ? ["-".repeat(length), ""] : ["", "+".repeat(length)];
    const bar = `${left.padStart(BAR_WIDTH)}|${right.padEnd(BAR_WIDTH)}`;
    return [signed(token.score), bar, `"${token.text}"`];
  });
  return `${paragraph(`${label}: ${text}`, `${signed(score)} `)}\n${textTable(rows, "rll")}`;
}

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
