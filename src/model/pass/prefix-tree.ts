import { sharedLength } from "../text/positions.js";

/** Tokens to run. Those from `ownFrom` on are not shared with any other sequence. */
export interface Sequence {
  tokens: readonly number[];
  ownFrom: number;
}

/** Each distinct prefix has one slot, which comes after its parent's. */
export interface PrefixTree {
  /** [slot] */
  tokens: Int32Array;
  positions: Int32Array;
  /** -1 for a first token. */
  parents: Int32Array;
  /** [sequence][token]: slots. */
  paths: Int32Array[];
}

function sharedSlots(previous: Sequence | undefined, next: Sequence): number {
  if (!previous) return 0;
  return Math.min(sharedLength(previous.tokens, next.tokens), previous.ownFrom, next.ownFrom);
}

function compare({ tokens: a }: Sequence, { tokens: b }: Sequence): number {
  const at = sharedLength(a, b);
  return (a[at] ?? -1) - (b[at] ?? -1);
}

/** Each sequence shares what it can with the one before it, so pass a batch from `inBatches`. */
export function buildTree(sequences: readonly Sequence[]): PrefixTree {
  const tokens: number[] = [];
  const positions: number[] = [];
  const parents: number[] = [];
  const paths: Int32Array[] = [];
  sequences.forEach((sequence, index) => {
    const path = new Int32Array(sequence.tokens.length);
    const shared = sharedSlots(sequences[index - 1], sequence);
    if (shared > 0) path.set(paths[index - 1].subarray(0, shared));
    for (let position = shared; position < path.length; position++) {
      path[position] = tokens.length;
      tokens.push(sequence.tokens[position]);
      positions.push(position);
      parents.push(path[position - 1] ?? -1);
    }
    paths.push(path);
  });
  return {
    tokens: Int32Array.from(tokens),
    positions: Int32Array.from(positions),
    parents: Int32Array.from(parents),
    paths,
  };
}

export interface BatchPlan<Item> {
  sequences: Item[];
  /** Its tree's size, plus the slots for tokens to be generated. */
  slots: number;
}

/**
 * Sorts sequences so that equal prefixes are adjacent, and cuts them into batches of about equal size. Each has
 * at most `maxSlots`, counting `newTokens` for every sequence, unless it is a single sequence.
 */
export function inBatches<Item extends Sequence>(
  sequences: readonly Item[],
  maxSlots: number,
  newTokens: number,
): BatchPlan<Item>[] {
  const sorted = sequences.toSorted(compare);
  const cost = (index: number): number =>
    sorted[index].tokens.length + newTokens - sharedSlots(sorted[index - 1], sorted[index]);
  const total = sorted.reduce((sum, _, index) => sum + cost(index), 0);
  const count = Math.ceil(total / maxSlots);

  const batches: BatchPlan<Item>[] = [];
  sorted.forEach((sequence, index) => {
    const open = batches.at(-1);
    // The last batch takes what is left, since a further one would read every weight again.
    if (
      open &&
      (open.slots <= total / count || batches.length >= count) &&
      open.slots + cost(index) <= maxSlots
    ) {
      open.sequences.push(sequence);
      open.slots += cost(index);
    } else {
      batches.push({ sequences: [sequence], slots: sequence.tokens.length + newTokens });
    }
  });
  return batches;
}
