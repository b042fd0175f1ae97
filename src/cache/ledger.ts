// The ledger gives the cache's size without listing every entry: it is a file with one byte for
// each disk block in use. A process appends to it before writing an entry, so after a crash the
// count is too high rather than too low, and the next eviction corrects it.
import { appendFileSync, mkdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { listEntries } from "./entry.js";

/** Eviction goes this far below the limit, so that it is rare. */
const EVICT_TO = 0.8;

/** Reserves `blocks` for entries about to be written, evicting old ones if they do not fit. */
export function reserve(folder: string, blocks: number, limit: number): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  makeRoom(folder, blocks, limit);
  appendFileSync(ledgerPath(folder), new Uint8Array(blocks));
}

/** Evicts the least recently used entries, unless `blocks` more would fit within `limit`. */
export function makeRoom(folder: string, blocks: number, limit: number): void {
  const reserved = reservedBlocks(folder);
  if (reserved !== undefined && reserved + blocks <= limit) return;

  const entries = listEntries(folder).sort((a, b) => a.usedAt - b.usedAt);
  let used = entries.reduce((sum, entry) => sum + entry.blocks, 0);
  for (const entry of entries) {
    if (used + blocks <= limit * EVICT_TO) break;
    rmSync(entry.path, { force: true });
    used -= entry.blocks;
  }
  const reservedMeanwhile = Math.max(0, (reservedBlocks(folder) ?? 0) - (reserved ?? 0));
  appendFileSync(ledgerPath(folder), "");
  truncateSync(ledgerPath(folder), used + reservedMeanwhile);
}

function reservedBlocks(folder: string): number | undefined {
  return statSync(ledgerPath(folder), { throwIfNoEntry: false })?.size;
}

export function ledgerPath(folder: string): string {
  return join(folder, "ledger");
}
