// Chooses the turns of a prompt to show, and marks where they differ from its twin's.
import type { Message, PromptBody } from "../conversation.js";
import { compareWords, type Passage, unmarked } from "./twins.js";

/** A longer conversation shows its last turn, and before it the latest that differ. */
const MAX_TURNS = 5;

/** A turn as the page shows it. A plain text is one turn with no role. */
export interface ShownTurn {
  role?: Message["role"];
  passages: Passage[];
  /** How many turns just before this one are left out. */
  skipped: number;
}

export function shownTurns({ text, messages }: PromptBody): ShownTurn[] {
  return messages ? against(messages, messages, 0) : [plain(unmarked(text))];
}

/** Both prompts, with the words that differ marked. */
export function comparePrompts(first: PromptBody, second: PromptBody): ShownTurn[][] {
  if (!first.messages && !second.messages) {
    return compareWords(first.text, second.text).map((passages) => [plain(passages)]);
  }
  const both = [first, second].map(
    ({ text, messages }): readonly Message[] => messages ?? [{ role: "user", content: text }],
  );
  return [against(both[0], both[1], 0), against(both[1], both[0], 1)];
}

function plain(passages: Passage[]): ShownTurn {
  return { passages, skipped: 0 };
}

/** `own` is the first or the second of the two, so that both get their marks from one diff. */
function against(own: readonly Message[], other: readonly Message[], side: 0 | 1): ShownTurn[] {
  const counterparts = findCounterparts(own, other);
  const differs = (at: number) => own[at].content !== counterparts[at];
  const priority = (at: number) => Number(differs(at) || at === own.length - 1);
  const chosen = [...own.keys()]
    .sort((a, b) => priority(b) - priority(a) || b - a)
    .slice(0, MAX_TURNS)
    .sort((a, b) => a - b);
  return chosen.map((at, place) => {
    const { role, content } = own[at];
    const theirs = counterparts[at] ?? "";
    const [first, second] = side === 0 ? [content, theirs] : [theirs, content];
    const passages = differs(at) ? compareWords(first, second)[side] : unmarked(content);
    return { role, passages, skipped: at - (chosen[place - 1] ?? -1) - 1 };
  });
}

/** For each turn, the content that stands in its place among the other's turns of that role. */
function findCounterparts(own: readonly Message[], other: readonly Message[]) {
  const counterparts: (string | undefined)[] = [];
  for (const role of new Set(own.map((turn) => turn.role))) {
    const places = [...own.keys()].filter((at) => own[at].role === role);
    const theirs = other.filter((turn) => turn.role === role).map(({ content }) => content);
    // Those that both open with are matched from the start, and the rest from the end.
    const parting = places.findIndex((at, nth) => own[at].content !== theirs[nth]);
    const shared = parting < 0 ? places.length : parting;
    for (const [nth, at] of places.entries()) {
      const fromEnd = nth + theirs.length - places.length;
      if (nth < shared) counterparts[at] = theirs[nth];
      else if (fromEnd >= shared) counterparts[at] = theirs[fromEnd];
    }
  }
  return counterparts;
}
