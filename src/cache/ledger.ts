// The ledger tells how full the cache is without a look at every entry: it is a file with one byte
// for each disk block. Processes append to it before they write, so a killed one leaves it too
// high rather than too low, and the next eviction sets it right.
import { appendFileSync, mkdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { listEntries } from "./entry.js";

/** Eviction goes this far below the limit, so that it is rare. */
const EVICT_TO = 0.8;

/** Books `blocks` for entries about to be written, after evicting whatever that takes. */
export function reserve(folder: string, blocks: number, limit: number): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  makeRoom(folder, blocks, limit);
  appendFileSync(ledgerPath(folder), new Uint8Array(blocks));
}

/** Evicts the least recently used entries, unless `blocks` more would fit within `limit`. */
export function makeRoom(folder: string, blocks: number, limit: number): void {
  const booked = bookedBlocks(folder);
  if (booked !== undefined && booked + blocks <= limit) return;

  const entries = listEntries(folder).sort((a, b) => a.usedAt - b.usedAt);
  let used = entries.reduce((sum, entry) => sum + entry.blocks, 0);
  for (const entry of entries) {
    if (used + blocks <= limit * EVICT_TO) break;
    rmSync(entry.path, { force: true });
    used -= entry.blocks;
  }
  const bookedMeanwhile = Math.max(0, (bookedBlocks(folder) ?? 0) - (booked ?? 0));
  appendFileSync(ledgerPath(folder), "");
  truncateSync(ledgerPath(folder), used + bookedMeanwhile);
}

function bookedBlocks(folder: string): number | undefined {
  return statSync(ledgerPath(folder), { throwIfNoEntry: false })?.size;
}

export function ledgerPath(folder: string): string {
  return join(folder, "ledger");
}
