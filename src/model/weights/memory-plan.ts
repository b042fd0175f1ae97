import type { Architecture } from "../../checkpoint/architecture.js";
import { InputError } from "../../errors.js";
import { loadAddon } from "../../native/load.js";
import { freeMemory, installedMemory } from "../../native/machine.js";
import type { WeightSizes } from "./loader.js";

const MEGABYTE = 1e6;
/** What Node, a tokenizer and uncollected garbage take. */
const PROCESS_BYTES = 147 * MEGABYTE;
/** A tokenizer with more tokens than this takes about so many bytes more for each. */
const SMALL_VOCABULARY = 65_536;
const TOKEN_BYTES = 1500;
/** Each batch reads the weights once. Beyond this size, that cost is already small. */
const BATCH_SLOTS = 5120;
/** Generation keeps every layer's keys and values. This many slots keep its steps compute-bound. */
const GENERATION_SLOTS = 2304;
/** The output matrix is streamed if keeping it would leave a batch fewer slots than this. */
const SMALL_BATCH_SLOTS = 512;

/** What a pass has to hold. */
export interface MemoryNeeds {
  /** The slots of the longest prompt with its continuation, and of all prompts. */
  longest: number;
  total: number;
  generates: boolean;
  needsLogits: boolean;
  outputBytes: number;
}

/** The needs of running these prompts, and of adding `newTokens` to each. */
export function memoryNeeds(
  prompts: readonly { tokens: readonly number[] }[] = [],
  newTokens = 0,
): MemoryNeeds {
  const lengths = prompts.map(({ tokens }) => tokens.length + newTokens);
  return {
    longest: lengths.reduce((a, b) => Math.max(a, b), 0),
    total: lengths.reduce((a, b) => a + b, 0),
    generates: newTokens > 0,
    needsLogits: newTokens > 0,
    outputBytes: 0,
  };
}

export interface MemoryPlan {
  batchSlots: number;
  residentBlocks: number;
  keepsUnembedding: boolean;
  /** What is left of the budget if no block is resident. */
  spareBytes: number;
}

/** Most of what is free. macOS counts its file cache as used, hence the floor. */
export function defaultBudget(): number {
  return Math.max(0.8 * freeMemory() + process.memoryUsage.rss(), installedMemory() / 4);
}

/** Rounded up, so that the figure is enough when it is given as the limit. */
function inMegabytes(bytes: number): string {
  return `${Math.ceil(bytes / MEGABYTE)} MB`;
}

/**
 * Refuses work that cannot fit, before anything large is allocated.
 * `needed` is the model's share, or zero while that is not known.
 */
export function checkFits(needed: number, outputBytes: number, budget: number): void {
  const total = needed + outputBytes + PROCESS_BYTES;
  if (total <= budget) return;
  const amount = needed > 0 ? inMegabytes(total) : `over ${Math.floor(total / MEGABYTE)} MB`;
  const remedy =
    outputBytes > needed + PROCESS_BYTES / 2
      ? `The residuals alone take ${inMegabytes(outputBytes)}: pass fewer prompts or --layers`
      : "Use a smaller model, shorter prompts or --precision q8";
  throw new InputError(
    `This needs ${amount} of memory, but the limit is ${Math.floor(budget / MEGABYTE)} MB. ` +
      `${remedy}, or raise --max-memory.`,
  );
}

/**
 * Spends the budget on what is essential, then on the output matrix if logits are wanted, then on a
 * batch's size, then on resident blocks.
 */
export function planMemory(
  architecture: Architecture,
  sizes: WeightSizes,
  needs: MemoryNeeds,
  budget: number,
): MemoryPlan {
  const { layers, width, hidden, vocabulary, kvHeads, headWidth } = architecture;
  const { chunkRows } = loadAddon();
  // The stream, a copy of it for a site, and keys and values.
  const slotBytes = 4 * (2 * width + 2 * kvHeads * headWidth * (needs.generates ? layers : 1));
  const scratch = 4 * chunkRows * (3 * hidden + 6 * width);
  const logits = needs.needsLogits ? chunkRows * vocabulary * 2 : 0;
  const tokenizer = TOKEN_BYTES * Math.max(0, vocabulary - SMALL_VOCABULARY);
  const fixed = sizes.storedBlock + sizes.packedBlock + scratch + logits + tokenizer;
  checkFits(fixed + needs.longest * slotBytes, needs.outputBytes, budget);

  let spare = budget - PROCESS_BYTES - needs.outputBytes - fixed;
  const preferred = Math.min(needs.generates ? GENERATION_SLOTS : BATCH_SLOTS, needs.total);
  const smallBatch = Math.max(needs.longest, Math.min(preferred, SMALL_BATCH_SLOTS));
  const streamsUnembedding =
    needs.needsLogits && spare < sizes.packedUnembedding + smallBatch * slotBytes;
  if (needs.needsLogits && !streamsUnembedding) spare -= sizes.packedUnembedding;
  // Each new token of each batch reads the blocks that are not resident. If they cannot all be,
  // fewer batches save more reading than resident blocks would.
  const wanted = needs.generates && spare < layers * sizes.packedBlock ? needs.total : preferred;
  const batchSlots = Math.max(needs.longest, Math.min(wanted, Math.floor(spare / slotBytes)));
  spare -= batchSlots * slotBytes;
  const spareBytes = spare;
  // If every block is resident, the buffer for a streamed block is not needed, so one more fits.
  const fitting = Math.floor(spare / sizes.packedBlock);
  const residentBlocks = fitting >= layers - (streamsUnembedding ? 0 : 1) ? layers : fitting;
  spare -= residentBlocks * sizes.packedBlock;
  const keepsUnembedding = needs.needsLogits
    ? !streamsUnembedding
    : spare >= sizes.packedUnembedding;
  return { batchSlots, residentBlocks, keepsUnembedding, spareBytes };
}
