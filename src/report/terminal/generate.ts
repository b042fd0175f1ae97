import type { Steered, SteerResult } from "../../analyses/steer/steer.js";
import { STEERING } from "../../wording/report/commands.js";
import { assertResult } from "../arguments.js";
import type { CsvRow } from "../files/csv.js";
import { printable } from "../printable.js";
import { paragraph, textTable, wrap } from "./layout.js";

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

/** Plain and steered text side by side, then what the same steering does to unrelated prompts. */
export function formatSteering(result: SteerResult): string {
  assertResult(result, "generate");
  return [...steeringBlocks(result)].join("\n\n");
}

/** The blocks of `formatSteering`, one by one, since together they may not fit in a string. */
export function* steeringBlocks(result: SteerResult): Generator<string> {
  yield paragraph(STEERING.summary(result));
  for (const row of result.prompts.keys()) yield sideBySide(result, row);
  yield textTable(STEERING.effects(result), "lrr");
  yield paragraph(STEERING.caveat(result.probe.labels.positive));
}

function sideBySide({ prompts, plain, continuations }: Steered, row: number): string {
  const column = (text: string) =>
    wrap(text || STEERING.empty, COLUMN, true).map((line) => line.trim());
  const left = [STEERING.plain.padEnd(COLUMN), ...column(plain[row])];
  const isSame = continuations[row] === plain[row];
  const right = [STEERING.steered, ...column(isSame ? STEERING.unchanged : continuations[row])];
  const lines = Array.from({ length: Math.max(left.length, right.length) }, (_, line) => [
    left[line] ?? "",
    right[line] ?? "",
  ]);
  return `${paragraph(prompts[row], "> ")}\n${textTable(lines, "ll")}`;
}
