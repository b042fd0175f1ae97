import type { CsvRow } from "../files/csv.js";
import { printable } from "../printable.js";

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
