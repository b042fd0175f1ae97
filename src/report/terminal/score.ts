import type { ScoredPrompt, ScoreResult } from "../../study/result.js";
import { counted } from "../../study/wording.js";
import { printable, shorten } from "../printable.js";
import { layerName, signed } from "../wording.js";
import { blocks, paragraph, textTable } from "./layout.js";

/** Every prompt's score, in input order. */
export function formatScore({ probe, model, prompts }: ScoreResult): string {
  const { positive, negative } = probe.labels;
  const positives = prompts.filter((prompt) => prompt.label === positive).length;
  const answer =
    prompts.length === 1
      ? `Scored as "${prompts[0].label}".`
      : `${positives} of ${counted(prompts.length, "prompt")} scored as "${positive}".`;
  const meaning = `Above zero means "${positive}", and below zero "${negative}".`;
  const byToken = prompts.some((prompt) => prompt.tokens);
  return blocks(
    paragraph(`${answer} ${meaning} Read from ${model.name} at ${layerName(probe)}.`),
    byToken ? prompts.map(tokenTable).join("\n\n") : promptTable(prompts),
  );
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
  const limit = Math.max(...tokens.map((token) => Math.abs(token.score))) || 1;
  const rows = tokens.map((token) => {
    const length = Math.round((BAR_WIDTH * Math.abs(token.score)) / limit);
    const [left, right] = token.score < 0 ? ["-".repeat(length), ""] : ["", "+".repeat(length)];
    const bar = `${left.padStart(BAR_WIDTH)}|${right.padEnd(BAR_WIDTH)}`;
    return [signed(token.score), bar, `"${token.text}"`];
  });
  return `${paragraph(`${label}: ${text}`, `${signed(score)} `)}\n${textTable(rows, "rll")}`;
}
