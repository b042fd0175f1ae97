import { invalid } from "../errors.js";
import { fileError } from "../formats/file-errors.js";
import { refuseOptions } from "../options.js";
import { BLOCK_BYTES, entryBlocks, KEY, listEntries, readEntry, writeEntry } from "./entry.js";
import { removeOwnFiles, resultFolder } from "./folders.js";
import { ledgerPath, makeRoom, reserve } from "./ledger.js";

const DEFAULT_LIMIT_MB = 2000;
/** Space is reserved a megabyte at a time, so that most writes leave the ledger alone. */
const RESERVE_BLOCKS = 256;

/** Results on disk under sha256 keys, in hex. A full or unreadable disk only causes misses. */
export interface ResultCache {
  /** The bytes have a buffer of their own, so any typed array can view them. */
  get(key: string): Uint8Array | undefined;
  set(key: string, bytes: Uint8Array): void;
  /** Brings the cache within its size limit. */
  prune(): Promise<void>;
}

export interface ResultCacheUsage {
  folder: string;
  entries: number;
  bytes: number;
  limitBytes: number;
}

/** Touches nothing on disk until it is used. */
export function openResultCache(): ResultCache {
  const folder = resultFolder();
  const limit = Math.floor(resultLimitBytes() / BLOCK_BYTES);
  const batch = Math.min(RESERVE_BLOCKS, Math.floor(limit / 16));
  let reserved = 0;

  return {
    get: (key) => readEntry(folder, checkKey(key)),
    set(key, bytes) {
      checkKey(key);
      const blocks = entryBlocks(bytes);
      if (blocks > limit) return;
      try {
        if (blocks > reserved) {
          reserved = Math.max(blocks, batch);
          reserve(folder, reserved, limit);
        }
        reserved -= blocks;
        writeEntry(folder, key, bytes);
      } catch {
        // The disk is full or read-only, or the cache was just cleared: start afresh next time.
        reserved = 0;
      }
    },
    async prune() {
      try {
        makeRoom(folder, 0, limit);
      } catch {
        // There is no cache yet, or it is read-only.
      }
    },
  };
}

export async function resultCacheUsage(options?: undefined): Promise<ResultCacheUsage> {
  refuseOptions("resultCacheUsage", options);
  const folder = resultFolder();
  try {
    const entries = listEntries(folder);
    const bytes = entries.reduce((sum, entry) => sum + entry.blocks * BLOCK_BYTES, 0);
    return { folder, entries: entries.length, bytes, limitBytes: resultLimitBytes() };
  } catch (error) {
    throw fileError(error, "read", folder);
  }
}

/** Deletes every cached result, and returns what there was. */
export async function clearResultCache(options?: undefined): Promise<ResultCacheUsage> {
  refuseOptions("clearResultCache", options);
  const usage = await resultCacheUsage();
  const entries = listEntries(usage.folder).map(({ path }) => path);
  await removeOwnFiles(usage.folder, [...entries, ledgerPath(usage.folder)]);
  return usage;
}

function checkKey(key: string): string {
  if (!KEY.test(key)) throw invalid("a cache key", "a sha256 in lower-case hex", key);
  return key;
}

function resultLimitBytes(): number {
  const setting = process.env.RESIDPROBE_RESULT_CACHE_MB;
  const megabytes = Number(setting || DEFAULT_LIMIT_MB);
  if (megabytes >= 0 && Number.isFinite(megabytes)) return Math.floor(megabytes * 1e6);
  throw invalid("RESIDPROBE_RESULT_CACHE_MB", "a number of megabytes", setting);
}
