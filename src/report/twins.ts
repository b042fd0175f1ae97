// Puts each of a study's prompts with its twin and its decoy, and finds the words that differ.
import { diffArrays } from "diff";
import type { StudyResult } from "../analyses/study/result.js";
import type { Message } from "../conversation.js";
import type { Role } from "./palette.js";

/** A prompt or a decoy. */
export interface ScoredText {
  id: string;
  text: string;
  messages?: readonly Message[];
  group: string;
  pair?: string;
  columns?: Record<string, string>;
  role: Role;
  /** One for each model, at its best layer. */
  scores: number[];
}

/** Twins and their decoy, or one text that has no twin. */
export type Twins = Partial<Record<Role, ScoredText>>;

/** The prompts, and then the decoys. */
export function scoredTexts({
  prompts,
  decoys,
  models,
}: Pick<StudyResult, "prompts" | "decoys" | "models">): ScoredText[] {
  const scoresOf = (list: "prompts" | "decoys", i: number) =>
    models.map(({ scores }) => scores[list][i]);
  return [
    ...prompts.map((prompt, i): ScoredText => {
      const role = prompt.label ? "positive" : "negative";
      return { ...prompt, role, scores: scoresOf("prompts", i) };
    }),
    ...decoys.map((decoy, i): ScoredText => {
      return { ...decoy, role: "decoy", scores: scoresOf("decoys", i) };
    }),
  ];
}

/** How far a score lies on the right side of zero. Below zero for a mistake. */
export function margin({ role }: ScoredText, score: number): number {
  return role === "positive" ? score : -score;
}

type KeyOf = (text: ScoredText) => string | undefined;

/**
 * Every text, once. Where a result names no pairs, twins are known by their group or, in a group of
 * several pairs, by ids such as `pair_1/neutral` and `pair_1/pressured`.
 */
export function findTwins(texts: ScoredText[]): Twins[] {
  const keys: KeyOf[] = texts.some(({ pair }) => pair !== undefined)
    ? [({ pair }) => pair]
    : [({ group }) => group, ({ id }) => id.match(/^(.*)\//s)?.[1]];
  return split(texts, keys);
}

/** Texts that share a key are twins if they hold one of each label. The next key splits the rest. */
function split(texts: ScoredText[], [keyOf, ...nextKeys]: KeyOf[]): Twins[] {
  if (!keyOf) return texts.map((text) => ({ [text.role]: text }));
  const byKey = new Map<unknown, ScoredText[]>();
  for (const text of texts) {
    const key = keyOf(text) ?? text;
    if (!byKey.get(key)?.push(text)) byKey.set(key, [text]);
  }
  return [...byKey.values()].flatMap((members) => {
    const ofRole = (role: Role) => members.filter((text) => text.role === role);
    const [negatives, positives] = [ofRole("negative"), ofRole("positive")];
    if (negatives.length !== 1 || positives.length !== 1) return split(members, nextKeys);
    const [decoy, ...otherDecoys] = ofRole("decoy");
    const twins = { negative: negatives[0], positive: positives[0], ...(decoy && { decoy }) };
    return [twins, ...split(otherDecoys, [])];
  });
}

/** A stretch of a text, which the other text either has or lacks. */
export interface Passage {
  text: string;
  differs: boolean;
}

/** A word, or any other character. Scripts that have no spaces go character by character. */
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}]){1,100}|./gsu;

/** The diff takes time in proportion to the texts' length times this. Spaces count as edits too. */
const MAX_EDITS = 120;
/** A longer text has the middle of its long passages left out. */
const LONG_TEXT = 400;
/** The characters that stay at each end of such a passage. */
const CONTEXT = 70;
const MAX_SHOWN = 600;

/** Both texts, with the words that differ marked. Texts with too many differences get no marks. */
export function compareWords(first: string, second: string): [Passage[], Passage[]] {
  const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
  const changes = diffArrays(wordsOf(first), wordsOf(second), { maxEditLength: MAX_EDITS });
  if (!changes) return [unmarked(first), unmarked(second)];
  const without = (side: "added" | "removed") =>
    changes
      .filter((change) => !change[side])
      .map(({ value, added, removed }) => ({ text: value.join(""), differs: added || removed }));
  return [excerpt(joined(without("added"))), excerpt(joined(without("removed")))];
}

/** Joins neighbours of one kind. A space between two words that differ is marked with them. */
function joined(passages: Passage[]): Passage[] {
  const result: Passage[] = [];
  for (const [i, passage] of passages.entries()) {
    const last = result.at(-1);
    const isBridge = passage.text === " " && last?.differs && passages[i + 1]?.differs;
    if (last && (last.differs === passage.differs || isBridge)) last.text += passage.text;
    else result.push({ ...passage });
  }
  return result;
}

export function unmarked(text: string): Passage[] {
  return excerpt([{ text, differs: false }]);
}

/** Shortens a long text so that its differences still show, even those at its end. */
function excerpt(passages: Passage[]): Passage[] {
  if (passages.reduce((length, { text }) => length + text.length, 0) <= LONG_TEXT) return passages;
  const context = passages.length > 1 ? CONTEXT : LONG_TEXT / 2 - 2;
  const shown: Passage[] = [];
  let room = MAX_SHOWN;
  for (const { text, differs } of passages) {
    const characters = [...text];
    const [head, tail] = [characters.slice(0, context), characters.slice(-context)];
    const short =
      characters.length > 2 * context + 3 ? `${head.join("")} … ${tail.join("")}` : text;
    if (short.length > room) {
      return [...shown, { text: `${[...short].slice(0, room).join("")}…`, differs }];
    }
    shown.push({ text: short, differs });
    room -= short.length;
  }
  return shown;
}
