// The header of one GGUF file, as laid out at the top of ggml's include/gguf.h.
import { InputError, quote } from "../../errors.js";
import type { BinaryFile } from "../binary-file.js";
import { Cursor, cutShort, damaged } from "./cursor.js";
import { GGML_TYPES, type GgmlType } from "./types.js";

export const MAGIC = "GGUF";
const VERSIONS = [2, 3];
const DEFAULT_ALIGNMENT = 32;
const MAX_DIMENSIONS = 4;
// Real files have about 50 keys, 2,000 tensors, and lists of 1,300,000 items in all.
const MAX_KEYS = 10_000;
const MAX_TENSORS = 50_000;
const MAX_NAME_BYTES = 1024;
const MAX_LIST_ITEMS = 1_000_000;
const MAX_ITEMS_IN_ALL = 4_000_000;

const STRING = 8;
const LIST = 9;
type Scalar = [bytes: number, read: (bytes: Buffer, at: number) => number | boolean];
/** By their code in `enum gguf_type`. */
const SCALARS: Record<number, Scalar | undefined> = {
  0: [1, (bytes, at) => bytes.readUInt8(at)],
  1: [1, (bytes, at) => bytes.readInt8(at)],
  2: [2, (bytes, at) => bytes.readUInt16LE(at)],
  3: [2, (bytes, at) => bytes.readInt16LE(at)],
  4: [4, (bytes, at) => bytes.readUInt32LE(at)],
  5: [4, (bytes, at) => bytes.readInt32LE(at)],
  6: [4, (bytes, at) => bytes.readFloatLE(at)],
  7: [1, (bytes, at) => bytes[at] !== 0],
  10: [8, (bytes, at) => Number(bytes.readBigUInt64LE(at))],
  11: [8, (bytes, at) => Number(bytes.readBigInt64LE(at))],
  12: [8, (bytes, at) => bytes.readDoubleLE(at)],
};

type Item = string | number | boolean;

/**
 * Values by key, such as `general.architecture`. A list is decoded each time that it is read, so
 * a vocabulary costs little until then. Do not spread this object.
 */
export type GgufMetadata = Readonly<Record<string, Item | Item[] | undefined>>;

export interface GgufTensor {
  type: GgmlType;
  /** Outermost first, as in safetensors: a matrix is [outputs, inputs]. ggml lists the reverse. */
  shape: number[];
  file: BinaryFile;
  /** From the start of `file`. */
  offset: number;
  bytes: number;
}

export interface GgufHeader {
  file: BinaryFile;
  metadata: GgufMetadata;
  tensors: Map<string, GgufTensor>;
}

/** Every tensor that it returns lies inside the file, apart from the others. */
export function readHeader(file: BinaryFile): GgufHeader {
  const cursor = new Cursor(file);
  checkStart(cursor);
  const tensorCount = cursor.count(MAX_TENSORS, "tensors");
  const metadata = readMetadata(cursor, cursor.count(MAX_KEYS, "keys"));
  const tensors = new Map<string, GgufTensor>();
  while (tensors.size < tensorCount) {
    cursor.subject = `the name of tensor ${tensors.size + 1}`;
    const name = cursor.text(MAX_NAME_BYTES);
    cursor.subject = `tensor ${quote(name)}`;
    if (tensors.has(name)) throw damaged(file, `${cursor.subject} is listed twice`);
    tensors.set(name, readTensor(cursor));
  }
  placeTensors(cursor, tensors, metadata["general.alignment"] ?? DEFAULT_ALIGNMENT);
  return { file, metadata, tensors };
}

function checkStart(cursor: Cursor): void {
  const { path, size } = cursor.file;
  cursor.skip(Math.min(size, MAGIC.length));
  const start = cursor.bytes.toString("latin1", 0, 16);
  if (start.startsWith("version https://")) {
    throw new InputError(`${path} is only a Git LFS pointer. Run "git lfs pull" beside it.`);
  }
  if (!start.startsWith(MAGIC)) {
    const cause = size === 0 ? "it is empty" : `it starts with ${quote(start)}, and not "${MAGIC}"`;
    throw new InputError(`${path} is not a GGUF file: ${cause}. Download it again.`);
  }
  const version = cursor.uint32();
  if (VERSIONS.includes(version / 2 ** 24)) {
    throw new InputError(`${path} is a GGUF file for big-endian machines. Use the usual kind.`);
  }
  if (!VERSIONS.includes(version)) {
    throw new InputError(
      `${path} is in version ${version} of GGUF, and residprobe reads ${VERSIONS.join(" and ")}.`,
    );
  }
}

function readMetadata(cursor: Cursor, keys: number): GgufMetadata {
  const metadata: Record<string, Item> = Object.create(null);
  let items = 0;
  for (let index = 0; index < keys; index++) {
    cursor.subject = `the name of key ${index + 1}`;
    const key = cursor.text(MAX_NAME_BYTES);
    cursor.subject = `key ${quote(key)}`;
    if (key in metadata) throw damaged(cursor.file, `${cursor.subject} is listed twice`);
    const type = cursor.uint32();
    if (type !== LIST) {
      metadata[key] = readItem(cursor, type);
      continue;
    }
    const itemType = cursor.uint32();
    const length = cursor.count(Math.min(MAX_LIST_ITEMS, MAX_ITEMS_IN_ALL - items), "items");
    items += length;
    Object.defineProperty(metadata, key, {
      get: skipList(cursor, itemType, length),
      enumerable: true,
    });
  }
  return metadata;
}

/** Returns a function that decodes the list, which works after the file is closed too. */
function skipList(cursor: Cursor, type: number, length: number): () => Item[] {
  const start = cursor.offset;
  if (type === STRING) for (let i = 0; i < length; i++) cursor.skip(cursor.uint64());
  else cursor.skip(length * scalar(cursor, type)[0]);
  return () => {
    cursor.offset = start;
    return Array.from({ length }, () => readItem(cursor, type));
  };
}

function readItem(cursor: Cursor, type: number): Item {
  if (type === STRING) return cursor.text();
  const [bytes, read] = scalar(cursor, type);
  const at = cursor.skip(bytes);
  return read(cursor.bytes, at);
}

function scalar({ file, subject }: Cursor, type: number): Scalar {
  const found = SCALARS[type];
  if (found) return found;
  const cause = type === LIST ? "is a list of lists" : `has the unknown type ${type}`;
  throw damaged(file, `${subject} ${cause}`);
}

/** Its offset counts from the start of the tensors' data, until `placeTensors` has run. */
function readTensor(cursor: Cursor): GgufTensor {
  const { file, subject } = cursor;
  const dimensions = cursor.uint32();
  if (dimensions > MAX_DIMENSIONS) throw damaged(file, `${subject} has ${dimensions} dimensions`);
  const shape = Array.from({ length: dimensions }, () =>
    cursor.count(2 ** 31 - 1, "values a side"),
  );
  const code = cursor.uint32();
  const type = GGML_TYPES.get(code);
  if (!type) {
    throw new InputError(
      `Cannot read ${file.path}: ${subject} has type ${code}, which residprobe's ggml does not ` +
        "know. Use another quantization, such as Q4_K_M or Q8_0.",
    );
  }
  const [row = 1] = shape;
  if (row % type.blockValues !== 0) {
    throw damaged(file, `${subject} has rows of ${row} values, which ${type.name} cannot hold`);
  }
  const blocks = shape.reduce((values, side) => values * side, 1) / type.blockValues;
  const offset = cursor.uint64();
  return { type, shape: shape.toReversed(), file, offset, bytes: blocks * type.blockBytes };
}

function placeTensors(cursor: Cursor, tensors: Map<string, GgufTensor>, alignment: unknown): void {
  const { file } = cursor;
  if (typeof alignment !== "number" || !/^10*$/.test(alignment.toString(2))) {
    throw damaged(file, "general.alignment is not a power of two");
  }
  const start = Math.ceil(cursor.offset / alignment) * alignment;
  let end = 0;
  for (const [name, tensor] of [...tensors].sort(([, a], [, b]) => a.offset - b.offset)) {
    const subject = `tensor ${quote(name)}`;
    if (tensor.offset % alignment !== 0) throw damaged(file, `${subject} is not aligned`);
    if (tensor.offset < end) throw damaged(file, `${subject} overlaps another`);
    end = tensor.offset + tensor.bytes;
    if (start + end > file.size) throw cutShort(file, subject);
    tensor.offset += start;
  }
}
