// What the first bytes of a file tell, without its whole header.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { fileError } from "../file-errors.js";
import { MAGIC } from "./header.js";

export const START_BYTES = 128;
/** After the magic, the version and two counts: the key's length, the key, its type and a length. */
const FIRST_KEY = /^.{32}general\.architecture.{4}(.).{7}(.*)/s;

export interface GgufStart {
  /** Such as "llama" or "controlvector". Undefined if it is not the first key, as it usually is. */
  architecture?: string;
}

/** Undefined for any other kind of file. */
export function parseGgufStart(bytes: Buffer): GgufStart | undefined {
  const text = bytes.toString("latin1", 0, START_BYTES);
  if (!text.startsWith(MAGIC)) return undefined;
  const found = FIRST_KEY.exec(text);
  return { architecture: found?.[2].slice(0, found[1].charCodeAt(0)) };
}

export function readGgufStart(path: string): GgufStart | undefined {
  const start = Buffer.alloc(START_BYTES);
  try {
    // Opening a pipe would wait for a writer.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    const file = openSync(path, "r");
    try {
      readSync(file, start);
    } finally {
      closeSync(file);
    }
  } catch (error) {
    throw fileError(error, "read", path);
  }
  return parseGgufStart(start);
}
