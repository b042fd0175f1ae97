import type { LayerResult } from "../analyses/study/result.js";
import type { Estimate } from "../stats/index.js";

/** Controls, the marks that reorder text, line separators, lone surrogates and non-characters. */
export const UNPRINTABLE =
  /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}\p{Noncharacter_Code_Point}]/gu;

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

/** "92% (81-97%)" */
export function withInterval({ accuracy, interval: [low, high] }: Estimate): string {
  return `${percent(accuracy)} (${Math.round(100 * low)}-${percent(high)})`;
}

export function pValue(p: number): string {
  return p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`;
}

/** "1 pair", "2 pairs" */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b and c" */
export function listed(items: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function uncapitalised(text: string): string {
  return text.charAt(0).toLowerCase() + text.slice(1);
}

type Place = Pick<LayerResult, "layer" | "index" | "position">;

/** "layer 7", or "entry 0 (layer unknown)" in a file that does not number its layers. */
export function layerTitle({ layer, index }: Omit<Place, "position">): string {
  return layer === null ? `entry ${index} (layer unknown)` : `layer ${layer}`;
}

/** "layer 7", or "layer 7 (position last-word)" */
export function place(read: Place): string {
  const { position } = read;
  return (
    layerTitle(read) + (position === "last" || position === null ? "" : ` (position ${position})`)
  );
}

export function mapValues<Key extends string, Value, Mapped>(
  table: Record<Key, Value>,
  map: (value: Value, key: Key) => Mapped,
): Record<Key, Mapped> {
  const entries = Object.entries<Value>(table).map(([key, value]) => [key, map(value, key as Key)]);
  return Object.fromEntries(entries);
}

/**
 * Single quotes keep a word as it is in both PowerShell and POSIX shells. PowerShell makes a list
 * at a bare comma, expands a leading @, and also ends a quotation at a curly apostrophe.
 */
export function shellWord(word: string): string {
  if (/^(?!@)(~\/)?[\p{L}\p{N}_.:=/@+-]+$/u.test(word)) return word;
  const inner =
    process.platform === "win32" ? word.replace(/['‘’‚‛]/g, "$&$&") : word.replaceAll("'", "'\\''");
  return `'${inner}'`;
}
