import { InputError, invalid, suggestion } from "../../errors.js";
import { NAMED_POSITIONS } from "../../model/positions.js";
import type { Position } from "../../model/types.js";

const BYTES_IN: Record<string, number> = { m: 1e6, g: 1e9, mi: 2 ** 20, gi: 2 ** 30 };

/** What was typed for an option, or undefined if it was left out. Readers pass that through. */
type Typed = string | undefined;

export function wholeNumber(flag: string, text: Typed, least = 1): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw invalid(flag, `a whole number from ${least} up`, text);
}

export function decimal(flag: string, text: Typed): number | undefined {
  if (text === undefined) return undefined;
  if (/^[+-]?(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw invalid(flag, "a number such as 2 or -0.5", text);
}

export function oneOf<Choice extends string>(
  flag: string,
  text: Typed,
  choices: readonly Choice[],
): Choice | undefined {
  if (text === undefined || choices.includes(text as Choice)) return text as Choice | undefined;
  const { message } = invalid(flag, `one of ${choices.join(", ")}`, text);
  throw new InputError(message + suggestion(text, choices));
}

export function byteSize(flag: string, text: Typed): number | undefined {
  if (text === undefined) return undefined;
  const [, amount, unit = "m"] = /^(\d+(?:\.\d+)?) ?(?:([mg]i?)b?)?$/i.exec(text) ?? [];
  if (Number(amount) > 0) return Math.round(Number(amount) * BYTES_IN[unit.toLowerCase()]);
  throw invalid(flag, "a size such as 500MB or 2GB", text);
}

/** PowerShell can hand over an unquoted `0,6,11` as `0 6 11`, so spaces separate too. */
export function items(texts: string | readonly string[]): string[] {
  return [texts].flat().flatMap((text) => text.trim().split(/\s*,\s*|\s+/));
}

export function layerList(texts: readonly string[] | undefined): number[] | undefined {
  if (texts === undefined) return undefined;
  return items(texts).flatMap((item) => {
    const [, from, to = from] = /^(\d{1,4})(?:-(\d{1,4}))?$/.exec(item) ?? [];
    const length = Number(to) - Number(from) + 1;
    if (length >= 1) return Array.from({ length }, (_, step) => Number(from) + step);
    throw invalid("--layers", "layers counted from 0, such as 0,6,11 or 4-8", item);
  });
}

export function position(text: string): Position {
  if (/^-?\d+$/.test(text)) return Number(text);
  const named = NAMED_POSITIONS.find((name) => name === text);
  if (named) return named;
  const { message } = invalid("--position", "one of last, last-word, mean or an index", text);
  throw new InputError(message + suggestion(text, NAMED_POSITIONS));
}
