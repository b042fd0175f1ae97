import type { Steered, SteerResult } from "../../analyses/steer/steer.js";
import { percent } from "../../wording/format.js";
import { checkResult } from "../arguments.js";
import type { CsvRow } from "../files/csv.js";
import { printable } from "../printable.js";
import { signed } from "../wording.js";
import { paragraph, textTable } from "./layout.js";

interface Continued {
  ids: string[];
  prompts: string[];
  continuations: string[];
  /** Without steering, when `continuations` are steered. */
  plain?: string[];
}

/** One line for each prompt and one for its continuation, in quotes so that its spaces show. */
export function* formatContinuations({ prompts, continuations }: Continued): Generator<string> {
  for (const [row, prompt] of prompts.entries()) {
    yield `> ${printable(prompt)}\n  "${printable(continuations[row])}"`;
  }
}

export function continuationRows({ ids, prompts, continuations, plain }: Continued): CsvRow[] {
  return ids.map((id, row) => ({
    id,
    prompt: prompts[row],
    continuation: continuations[row],
    ...(plain && { plain: plain[row] }),
  }));
}

/** Two columns of this width fill a screen. */
const COLUMN = 37;
const COLUMN_LINES = new RegExp(`.{1,${COLUMN}}(?= |$)|.{1,${COLUMN}}`, "gu");

/** Plain and steered text side by side, then what the same steering does to unrelated prompts. */
export function formatSteering(result: SteerResult): string {
  checkResult(result, "generate");
  return [...steeringBlocks(result)].join("\n\n");
}

/** The blocks of `formatSteering`, which together can be more than a string holds. */
export function* steeringBlocks(result: SteerResult): Generator<string> {
  const effect = (name: string, { changed, prompts, moved }: Steered) => [
    name,
    `${changed} of ${prompts.length}`,
    percent(moved),
  ];
  const effects = [
    ["", "text changed", "next-token probability moved"],
    effect("your prompts", result),
    effect("unrelated questions", result.unrelated),
  ];
  yield paragraph(describe(result));
  for (const row of result.prompts.keys()) yield sideBySide(result, row);
  yield textTable(effects, "lrr");
  yield paragraph(
    "A direction that moves unrelated questions about as far as your prompts is not specific " +
      `to "${result.probe.labels.positive}".`,
  );
}

function describe({ model, probe: { labels }, settings }: SteerResult): string {
  const { block, strength, scoreShift } = settings;
  const where = `after block ${block} of ${model.name}`;
  if (strength === null) return `Projected the "${labels.positive}" direction out ${where}.`;
  const towards = strength < 0 ? labels.negative : labels.positive;
  return (
    `Steered towards "${towards}" ${where}, by ${percent(Math.abs(strength))} of a typical ` +
    `residual's length. That moves the probe's score by ${signed(scoreShift ?? 0)}.`
  );
}

function sideBySide({ prompts, plain, continuations }: Steered, row: number): string {
  const wrap = (text: string) =>
    (printable(text).match(COLUMN_LINES) ?? ["(nothing)"]).map((line) => line.trim());
  const left = ["plain".padEnd(COLUMN), ...wrap(plain[row])];
  const isSame = continuations[row] === plain[row];
  const right = ["steered", ...(isSame ? ["(the same)"] : wrap(continuations[row]))];
  const lines = Array.from({ length: Math.max(left.length, right.length) }, (_, line) => [
    left[line] ?? "",
    right[line] ?? "",
  ]);
  return `${paragraph(prompts[row], "> ")}\n${textTable(lines, "ll")}`;
}
