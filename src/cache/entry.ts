// An entry is a file named by its key: the bytes, then a CRC-32 of the bytes and the key.
// A write that was cut short or overlapped fails that check, so entries need no lock or rename.
import {
  closeSync,
  openSync,
  readdirSync,
  readvSync,
  statSync,
  utimesSync,
  writevSync,
} from "node:fs";
import { sep } from "node:path";
import { crc32 } from "node:zlib";

export const KEY = /^[0-9a-f]{64}$/;
/** Files take up whole disk blocks, and the size limit counts them so. */
export const BLOCK_BYTES = 4096;
const CHECKSUM_BYTES = 4;

export interface Entry {
  path: string;
  blocks: number;
  usedAt: number;
}

export function entryBlocks(bytes: Uint8Array): number {
  return Math.ceil((bytes.length + CHECKSUM_BYTES) / BLOCK_BYTES);
}

/** Reads an entry and marks it as used. Undefined if it is missing, unreadable or damaged. */
export function readEntry(folder: string, key: string): Uint8Array | undefined {
  const path = folder + sep + key;
  let intact: Uint8Array | undefined;
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size < CHECKSUM_BYTES) return undefined;
    const bytes = new Uint8Array(size - CHECKSUM_BYTES);
    const stored = Buffer.alloc(CHECKSUM_BYTES);
    const count = withFile(path, "r", (file) => readvSync(file, [bytes, stored]));
    if (count !== size || !stored.equals(checksum(key, bytes))) return undefined;
    intact = bytes;
    utimesSync(path, new Date(), new Date());
  } catch {
    // A read-only cache still answers.
  }
  return intact;
}

export function writeEntry(folder: string, key: string, bytes: Uint8Array): void {
  withFile(folder + sep + key, "w", (file) => writevSync(file, [bytes, checksum(key, bytes)]));
}

export function listEntries(folder: string): Entry[] {
  if (!statSync(folder, { throwIfNoEntry: false })) return [];
  const entries: Entry[] = [];
  for (const name of readdirSync(folder)) {
    const path = folder + sep + name;
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!KEY.test(name) || !stats?.isFile()) continue;
    entries.push({ path, blocks: Math.ceil(stats.size / BLOCK_BYTES), usedAt: stats.mtimeMs });
  }
  return entries;
}

function checksum(key: string, bytes: Uint8Array): Buffer {
  const sum = Buffer.alloc(CHECKSUM_BYTES);
  sum.writeUInt32LE(crc32(key, crc32(bytes)));
  return sum;
}

function withFile<T>(path: string, flags: string, use: (file: number) => T): T {
  const file = openSync(path, flags);
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}
