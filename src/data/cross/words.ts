/** A word or a punctuation mark. */
const UNIT = /[\p{L}\p{M}\p{N}_]+(?:['’][\p{L}\p{M}\p{N}_]+)?|\S/gu;

/** A text's words and punctuation marks, in lower case. */
export function unitsOf(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().match(UNIT) ?? [];
}

export function isWord(unit: string): boolean {
  return /^[\p{L}\p{M}\p{N}_]/u.test(unit);
}

/** A text's words, spaced so that one key includes another only at whole words. */
export function wordKey(text: string): string {
  return ` ${unitsOf(text).join(" ")} `;
}
