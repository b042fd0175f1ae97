import type { Architecture } from "../../checkpoint/architecture.js";
import { InputError } from "../../errors.js";
import { freeMemory, installedMemory } from "./free-memory.js";
import type { WeightSizes } from "./loader.js";

const MEGABYTE = 1e6;
/** Node, a tokenizer and garbage. */
const PROCESS_BYTES = 147 * MEGABYTE;
/** The most rows that the addon works on at once. */
const CHUNK_ROWS = 240;
/** Larger batches would only spread the cost of reading the weights a little thinner. */
const BATCH_SLOTS = 5120;
/** Generation keeps every layer's keys and values. This many slots keep its steps compute-bound. */
const GENERATION_SLOTS = 2304;

/** What a pass has to hold. */
export interface Demand {
  /** The slots of the longest prompt with its continuation, and of all prompts. */
  longest: number;
  total: number;
  generates: boolean;
  needsLogits: boolean;
  outputBytes: number;
}

export interface MemoryPlan {
  batchSlots: number;
  residentBlocks: number;
  keepsUnembedding: boolean;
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

/** Spends the budget on what is essential, then on a batch's size, then on resident blocks. */
export function planMemory(
  architecture: Architecture,
  sizes: WeightSizes,
  demand: Demand,
  budget: number,
): MemoryPlan {
  const { layers, width, hidden, vocabulary, keyHeads, headWidth } = architecture;
  // The stream, a copy of it for a site, and keys and values.
  const slotBytes = 4 * (2 * width + 2 * keyHeads * headWidth * (demand.generates ? layers : 1));
  const scratch = 4 * CHUNK_ROWS * (3 * hidden + 6 * width);
  const logits = demand.needsLogits ? sizes.packedUnembedding + CHUNK_ROWS * vocabulary * 2 : 0;
  const fixed = sizes.storedBlock + sizes.packedBlock + scratch + logits;
  checkFits(fixed + demand.longest * slotBytes, demand.outputBytes, budget);

  let spare = budget - PROCESS_BYTES - demand.outputBytes - fixed;
  const preferred = Math.min(demand.generates ? GENERATION_SLOTS : BATCH_SLOTS, demand.total);
  const batchSlots = Math.max(demand.longest, Math.min(preferred, Math.floor(spare / slotBytes)));
  spare -= batchSlots * slotBytes;
  // With every block resident, none needs the place where they take turns.
  const fitting = Math.floor(spare / sizes.packedBlock);
  const residentBlocks = fitting >= layers - 1 ? layers : fitting;
  spare -= residentBlocks * sizes.packedBlock;
  const keepsUnembedding = demand.needsLogits || spare >= sizes.packedUnembedding;
  return { batchSlots, residentBlocks, keepsUnembedding };
}
