// Features from the arrangement of words: where they come again, and where they stand.

import { bagFeatures } from "../../../stats/index.js";
import type { Design } from "../../design.js";
import { promptsOf } from "../../design.js";
import { casedWordsOf, isWord, wordsOf } from "../../words.js";
import type { Candidate } from "./candidate.js";
import { rowCounts } from "./candidate.js";

/** Distances of more words than this all count as one. */
const FAR = 8;
/** Above any place in a text, so that three numbers make one exact number. */
const PLACE_LIMIT = 2 ** 22;
/** A word in this share of the rows or more is common enough to learn the places of. */
const COMMON_SHARE = 0.1;
/** A word in more than this share of the rows belongs to the frame. */
const FRAME_SHARE = 0.5;
const PARTS = 4;

/** What a word keeps under a suffix, and under a prefix. Decomposed, a Korean syllable is letters. */
function stemsOf(word: string): string[] {
  const letters = word.normalize("NFD");
  return [`${letters.slice(0, 3)}-`, `-${letters.slice(-4)}`];
}

/** Exact repeats, then repeats of stems, then the places of common words and of words' shapes. */
export function* arrangementFeatures({ dataset }: Design): Generator<Candidate> {
  const texts = promptsOf(dataset).map(({ text }) => text);
  const { rows, decoys } = dataset;
  const bagOf = (itemsOf: (text: string) => number[]) =>
    bagFeatures(rows.length, decoys.length, (prompt) => itemsOf(texts[prompt]));
  yield { features: bagOf((text) => repeats(wordsOf(text))) };

  const counts = rowCounts(rows, ({ text }) => wordsOf(text));
  const shareOf = (word: string) => (counts.get(word) ?? 0) / rows.length;
  const keysOf = (word: string) => (shareOf(word) > FRAME_SHARE ? [] : stemsOf(word));
  const stemRepeats = (text: string) => {
    const items = repeats(wordsOf(text), keysOf);
    // The count goes in as a negative number, which no other item is.
    return [...items, -1 - items.length];
  };
  yield { features: bagOf(stemRepeats), isExtra: true };

  const common = [...counts.keys()].filter((word) => shareOf(word) >= COMMON_SHARE);
  const ids = new Map(common.map((word, index) => [word, SHAPES.length + index]));
  yield { features: bagOf((text) => places(casedWordsOf(text), ids)), isExtra: true };
}

/** Where words come again, blind to which words they are. Words that share a key count as one. */
function repeats(units: readonly string[], keysOf = (word: string) => [word]): number[] {
  const areWords = units.map(isWord);
  const wordsAfter = new Int32Array(units.length);
  const wordsToMark = new Int32Array(units.length);
  for (let at = units.length - 2; at >= 0; at--) {
    wordsAfter[at] = Math.min(FAR, wordsAfter[at + 1] + Number(areWords[at + 1]));
    wordsToMark[at] = areWords[at + 1] ? Math.min(FAR, wordsToMark[at + 1] + 1) : 0;
  }
  const lastSeen = new Map<string, number>();
  const items: number[] = [];
  for (const [at, unit] of units.entries()) {
    const keys = areWords[at] ? keysOf(unit) : [];
    const earlier = Math.max(...keys.map((key) => lastSeen.get(key) ?? -1));
    for (const key of keys) lastSeen.set(key, at);
    if (earlier < 0) continue;
    // The repeat itself; where the word was before; how far back; and how near a mark that was.
    const facts = [0, earlier, at - earlier, wordsToMark[earlier]];
    items.push(
      ...facts.map((fact, kind) => (kind * (FAR + 1) + wordsAfter[at]) * PLACE_LIMIT + fact),
    );
  }
  return items;
}

/** A number, a word in capitals, a word with a capital, and a mark. */
const SHAPES = [/^\p{N}/u, /^\p{Lu}{2}/u, /^\p{Lu}/u, /^[^\p{L}]/u];

/** Where each common word stands, and each rarer word that has one of the shapes. */
function places(units: readonly string[], ids: ReadonlyMap<string, number>): number[] {
  const items: number[] = [];
  let before = 0;
  for (const [at, unit] of units.entries()) {
    const id = ids.get(unit.toLowerCase()) ?? SHAPES.findIndex((shape) => shape.test(unit));
    if (id < 0) continue;
    // In which part of the text; how far from each end; and after which other such word.
    const facts = [
      Math.floor((PARTS * at) / units.length),
      Math.min(FAR, at),
      Math.min(FAR, units.length - 1 - at),
      before,
    ];
    items.push(...facts.map((fact, kind) => (id * facts.length + kind) * PLACE_LIMIT + fact));
    before = id + 1;
  }
  return items;
}
