import { inspect } from "node:util";
import { EnvironmentError, InputError } from "../../errors.js";
import { terminalText } from "../../report/printable.js";

/** Prints an error, with its stack only if it is a fault in residprobe. Returns the exit code. */
export function reportFailure(error: unknown): number {
  const isExplained = error instanceof InputError || error instanceof EnvironmentError;
  process.stderr.write(`error: ${terminalText(isExplained ? error.message : inspect(error))}\n`);
  return error instanceof InputError ? 2 : 1;
}
