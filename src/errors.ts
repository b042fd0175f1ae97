import { inspect } from "node:util";
import { closest, distance } from "fastest-levenshtein";

/** The caller's input or options are wrong, and the message says how. The command exits with 2. */
export class InputError extends Error {
  override name = "InputError";
}

/** The input was fine but the network, the disk or the install failed. The message has a remedy. */
export class EnvironmentError extends Error {
  override name = "EnvironmentError";
}

/** The hub withholds a repository: it is gated, private or gone, or its name is wrong. */
export class RefusalError extends InputError {}

/** An error that gives the parameter, what was expected and what arrived. */
export function invalid(parameter: string, expected: string, actual: unknown): InputError {
  const shown =
    typeof actual === "string"
      ? JSON.stringify(actual)
      : inspect(actual, { depth: 1, breakLength: Number.POSITIVE_INFINITY, compact: true });
  return new InputError(`Expected ${expected} for ${parameter}, but got ${shown.slice(0, 80)}.`);
}

/** A name from a file, for a message. */
export function quote(name: string): string {
  return JSON.stringify(name.slice(0, 120));
}

/** ` Did you mean "x"?` when one of `known` is near `typed`, and otherwise the empty string. */
export function suggestion(typed: string, known: readonly string[]): string {
  if (known.length === 0) return "";
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = closest(typed.toLowerCase(), lowered);
  const isNear = distance(typed.toLowerCase(), nearest) <= Math.max(2, typed.length / 3);
  return isNear ? ` Did you mean "${known[lowered.indexOf(nearest)]}"?` : "";
}
