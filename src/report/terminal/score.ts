import type { ScoredPrompt, ScoreResult } from "../../analyses/score/score.js";
import { counted } from "../../wording/format.js";
import { checkResult } from "../arguments.js";
import type { CsvRow } from "../files/csv.js";
import { printable, shorten } from "../printable.js";
import { largestSize, layerName, signed } from "../wording.js";
import { paragraph, textTable } from "./layout.js";

/** Every prompt's score, in input order. */
export function formatScore(result: ScoreResult): string {
  checkResult(result, "score");
  return [...scoreBlocks(result)].join("\n\n");
}

/** The blocks of `formatScore`, which together can be more than a string holds. */
export function* scoreBlocks({ probe, model, prompts }: ScoreResult): Generator<string> {
  const { positive, negative } = probe.labels;
  const positives = prompts.filter((prompt) => prompt.label === positive).length;
  const answer =
    prompts.length === 1
      ? `Scored as "${prompts[0].label}".`
      : `${positives} of ${counted(prompts.length, "prompt")} scored as "${positive}".`;
  const meaning = `Above zero means "${positive}", and below zero "${negative}".`;
  yield paragraph(`${answer} ${meaning} Read from ${model.name} at ${layerName(probe)}.`);
  if (!prompts.some((prompt) => prompt.tokens)) yield promptTable(prompts);
  else for (const prompt of prompts) yield tokenTable(prompt);
}

function promptTable(prompts: ScoredPrompt[]): string {
  const rows = prompts.map(({ score, label, text }) => [
    signed(score),
    shorten(printable(label), 14),
    shorten(printable(text), 51),
  ]);
  return textTable([["score", "label", "text"], ...rows], "rll");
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
