import { distance } from "fastest-levenshtein";

/** Scripts that put no spaces between words go character by character. */
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTERS = `[[\\p{L}\\p{M}\\p{N}_]--[${UNSPACED}]]+`;
const WORD_OR_MARK = new RegExp(`${LETTERS}(?:['’]${LETTERS})?|\\S`, "gv");
/** Comparing two texts is quadratic, so only this many words from where they part are compared. */
const MAX_COMPARED = 1000;

/** A text's words and punctuation marks. */
export function casedWordsOf(text: string): string[] {
  return text.match(WORD_OR_MARK) ?? [];
}

/** The same, in lower case. */
export function wordsOf(text: string): string[] {
  return casedWordsOf(text.toLowerCase());
}

export function isWord(unit: string): boolean {
  return /^[\p{L}\p{N}]/u.test(unit);
}

/** Where a text's last word starts and ends, if it has one. */
export function lastWordSpan(text: string): [start: number, end: number] | undefined {
  const last = [...text.matchAll(WORD_OR_MARK)].findLast(([unit]) => isWord(unit));
  return last && [last.index, last.index + last[0].length];
}

/** How many words must be added, removed or replaced to turn one text into the other. */
export function wordDistance(a: readonly string[], b: readonly string[]): number {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const letters = new Map<string, string>();
  const letterOf = (word: string) => letters.getOrInsert(word, String.fromCharCode(letters.size));
  const [first, second] = [a, b].map((words) =>
    words
      .slice(shared, shared + MAX_COMPARED)
      .map(letterOf)
      .join(""),
  );
  return distance(first, second);
}
