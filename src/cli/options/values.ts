// From what was typed to a value. Text that is not a value stays text, and the option's schema
// then says what was expected.
import { invalid } from "../../errors.js";

const BYTES_IN: Record<string, number> = { m: 1e6, g: 1e9, mi: 2 ** 20, gi: 2 ** 30 };

export function numberOrText(text: string): number | string {
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : text;
}

export function byteSize(text: string): number {
  const [, amount, unit = "m"] = /^(\d+(?:\.\d+)?) ?(?:([mg]i?)b?)?$/i.exec(text) ?? [];
  if (Number(amount) > 0) return Math.round(Number(amount) * BYTES_IN[unit.toLowerCase()]);
  throw invalid("--max-memory", "a size such as 500MB or 2GB", text);
}

/** PowerShell can hand over an unquoted `0,6,11` as `0 6 11`, so spaces separate too. */
export function items(text: string): string[] {
  return text.trim().split(/\s*,\s*|\s+/);
}

/** As `items`, but where there is a comma an item may hold spaces: `Not at all,Of course`. */
export function phrases(text: string): string[] {
  return text.includes(",") ? text.split(",").map((item) => item.trim()) : items(text);
}

export function layerList(text: string): number[] {
  return items(text).flatMap((item) => {
    const [, from, to = from] = /^(-?\d{1,4})(?:-(-?\d{1,4}))?$/.exec(item) ?? [];
    const length = Number(to) - Number(from) + 1;
    // The layers between one from the start and one from the end depend on the model.
    const isOneWay = Number(from) < 0 === Number(to) < 0;
    if (length >= 1 && isOneWay) return Array.from({ length }, (_, step) => Number(from) + step);
    throw invalid(
      "--layers",
      "layers counted from 0 or from the end, such as 0,6,11, 4-8 or -1",
      item,
    );
  });
}
