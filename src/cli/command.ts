import type { InferredOptionTypes, Options } from "yargs";
import type { Session } from "./session.js";

/** Numbers are declared as strings and read by `options/values.ts`, so that nothing is coerced. */
export type OptionSet = Record<string, Options & { type: "string" | "boolean" }>;

/** What was typed. An option that was left out is undefined. */
export type Args<Declared extends OptionSet> = InferredOptionTypes<Declared> & {
  /** The words after the command's name that belong to no option. */
  operands: string[];
};

export interface Command<Declared extends OptionSet = OptionSet> {
  name: string;
  /** As the usage line shows them: `DATA` is required, `[DATA]` is not, and `[MODEL]...` repeats. */
  operands: readonly string[];
  summary: string;
  /** What follows the command's name. */
  examples: readonly string[];
  options: Declared;
  /** Options that other commands take and this one cannot honour, each with the reason. */
  refused?: Record<string, string>;
  /** Imports what it needs itself, so that `--help` and other commands do not wait for it. */
  run(args: Args<Declared>, session: Session): Promise<void>;
}

export function defineCommand<const Declared extends OptionSet>(
  command: Command<Declared>,
): Command {
  return command as Command;
}
