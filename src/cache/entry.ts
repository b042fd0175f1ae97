// An entry is a file named by its key: the bytes, then a CRC-32 of the bytes and the key.
// A write that was cut short or overlapped fails that check, so entries need no lock or rename.
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { sep } from "node:path";
import { crc32 } from "node:zlib";

export const KEY = /^[0-9a-f]{64}$/;
/** Files take up whole disk blocks, and the size limit counts them so. */
export const BLOCK_BYTES = 4096;
const CHECKSUM_BYTES = 4;

interface Entry {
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
    if (!existsSync(path)) return undefined;
    const file = readFileSync(path);
    // A copy, since a small Buffer shares its memory with others.
    const bytes = new Uint8Array(file.subarray(0, -CHECKSUM_BYTES));
    if (!file.subarray(-CHECKSUM_BYTES).equals(checksum(key, bytes))) return undefined;
    intact = bytes;
    utimesSync(path, new Date(), new Date());
  } catch {
    // A read-only cache still answers.
  }
  return intact;
}

export function writeEntry(folder: string, key: string, bytes: Uint8Array): void {
  writeFileSync(folder + sep + key, Buffer.concat([bytes, checksum(key, bytes)]));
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
