// The format: an 8-byte little-endian length, a JSON header of that length, then the data.
// https://github.com/huggingface/safetensors#format
import { InputError, invalid, quote, suggestion } from "../errors.js";
import { writeAtomically } from "./atomic-write.js";
import { type BinaryFile, openBinaryFile, readBytes } from "./binary-file.js";
import { checkShape, countValues, isCount, isFloatType, isShape, toFloats } from "./floats.js";
import { isRecord, parseRecord } from "./json.js";

/** The limit in Python's safetensors, so that it and residprobe can read each other's files. */
const MAX_HEADER_BYTES = 100_000_000;
const LENGTH_BYTES = 8;
const METADATA_KEY = "__metadata__";

/** Plain numeric dtypes give their width in bits: F32, BF16, U8, F8_E4M3. */
const SIZED_DTYPE = /^(?:F|BF|I|U)(8|16|32|64)(?:_|$)/;

interface TensorInfo {
  dtype: string;
  shape: number[];
  /** From the start of the file. */
  offset: number;
  bytes: number;
}

export interface SafetensorsFile extends BinaryFile {
  metadata: Record<string, string>;
  tensors: Map<string, TensorInfo>;
  /** A whole F64, F32, F16 or BF16 tensor. */
  readFloats(name: string): Promise<Float32Array>;
}

/** Float32 values that are made piece by piece, as they are written. */
type Chunks = AsyncIterable<Float32Array>;

interface Tensor {
  shape: number[];
  values: Float32Array | Float64Array | Int32Array | Chunks;
}

/** Reads and checks the header. Tensor data is read only on request. */
export async function openSafetensors(path: string): Promise<SafetensorsFile> {
  const file = await openBinaryFile(path);
  try {
    const { metadata, tensors } = await readHeader(file);
    return {
      ...file,
      metadata,
      tensors,
      readFloats: (name) => readFloatTensor(file, tensors, name),
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}

async function readHeader(file: BinaryFile) {
  const start = await readBytes(file, 0, LENGTH_BYTES);
  if (start.toString() === "version ") {
    throw new InputError(`${file.path} is only a Git LFS pointer. Run "git lfs pull" beside it.`);
  }
  const length = Number(start.readBigUInt64LE());
  if (length > MAX_HEADER_BYTES) {
    throw damaged(file, "it does not start with the length of a header of at most 100 MB");
  }
  const header = parseRecord((await readBytes(file, LENGTH_BYTES, length)).toString());
  if (!header) throw damaged(file, "its header is not a JSON object");

  const metadata = header[METADATA_KEY] ?? {};
  if (!isMetadata(metadata)) throw damaged(file, "its metadata is not a table of strings");
  const tensors = new Map<string, TensorInfo>();
  for (const [name, entry] of Object.entries(header)) {
    if (name === METADATA_KEY) continue;
    tensors.set(name, checkTensor(file, name, entry, LENGTH_BYTES + length));
  }
  return { metadata, tensors };
}

function checkTensor(file: BinaryFile, name: string, entry: unknown, start: number): TensorInfo {
  const fault = (what: string) => damaged(file, `tensor ${quote(name)} ${what}`);
  if (!isRecord(entry) || typeof entry.dtype !== "string") throw fault("has no dtype");
  const { dtype, shape, data_offsets: range } = entry;
  if (!isShape(shape)) throw fault("has no valid shape");
  if (!Array.isArray(range) || range.length !== 2 || !range.every(isCount) || range[0] > range[1]) {
    throw fault("has no valid byte range");
  }
  if (start + range[1] > file.size) throw fault("runs past the end of the file");

  const bytes = range[1] - range[0];
  const bits = SIZED_DTYPE.exec(dtype)?.[1];
  if (bits && bytes !== (countValues(shape) * Number(bits)) / 8) {
    throw fault(`has ${bytes} bytes, which does not fit its dtype and its shape [${shape}]`);
  }
  return { dtype, shape, offset: start + range[0], bytes };
}

async function readFloatTensor(file: BinaryFile, tensors: Map<string, TensorInfo>, name: string) {
  const tensor = tensors.get(name);
  if (!tensor) {
    const hint = suggestion(name, [...tensors.keys()]);
    throw new InputError(`${file.path} has no tensor ${quote(name)}.${hint}`);
  }
  if (!isFloatType(tensor.dtype)) {
    throw invalid(`tensor ${quote(name)} of ${file.path}`, "F64, F32, F16 or BF16", tensor.dtype);
  }
  return toFloats(await readBytes(file, tensor.offset, tensor.bytes), tensor.dtype);
}

export async function writeSafetensors(
  path: string,
  tensors: Record<string, Tensor>,
  metadata: Record<string, string> = {},
): Promise<void> {
  if (!isMetadata(metadata)) throw invalid("metadata", "a table of strings", "other values");
  // Widest values first, after a header padded to 8 bytes, leaves every tensor aligned.
  const ordered = Object.entries(tensors).sort(([, a], [, b]) => valueBytes(b) - valueBytes(a));
  const entries: [string, object][] = [[METADATA_KEY, metadata]];
  let end = 0;
  for (const [name, tensor] of ordered) {
    const { shape, values } = tensor;
    if (name === METADATA_KEY) throw invalid("a tensor's name", "an unreserved name", name);
    if (!isChunks(values)) checkShape(`tensor ${quote(name)}`, shape, values.length);
    const range = [end, end + countValues(shape) * valueBytes(tensor)];
    entries.push([name, { dtype: dtypeOf(values), shape, data_offsets: range }]);
    end = range[1];
  }

  const json = JSON.stringify(Object.fromEntries(entries));
  const length = Math.ceil(Buffer.byteLength(json) / 8) * 8;
  if (length > MAX_HEADER_BYTES) {
    throw new InputError(`Cannot write ${path}: safetensors holds at most 100 MB of metadata.`);
  }
  const header = Buffer.alloc(LENGTH_BYTES + length, " ");
  header.writeBigUInt64LE(BigInt(length));
  header.write(json, LENGTH_BYTES);
  async function* parts(): AsyncGenerator<ArrayBufferView> {
    yield header;
    for (const [, { values }] of ordered) yield* isChunks(values) ? values : [values];
  }
  await writeAtomically(path, parts());
}

function isChunks(values: Tensor["values"]): values is Chunks {
  return Symbol.asyncIterator in Object(values);
}

function valueBytes({ values }: Tensor): number {
  return values instanceof Float64Array ? 8 : 4;
}

function dtypeOf(values: Tensor["values"]): string {
  if (values instanceof Float32Array || isChunks(values)) return "F32";
  if (values instanceof Float64Array) return "F64";
  if (values instanceof Int32Array) return "I32";
  throw invalid("a tensor's values", "a Float32Array, Float64Array or Int32Array", typeof values);
}

function isMetadata(value: unknown): value is Record<string, string> {
  return isRecord(value) && Object.values(value).every((text) => typeof text === "string");
}

function damaged(file: BinaryFile, cause: string): InputError {
  return new InputError(
    `${file.path} is not a whole safetensors file: ${cause}. Save or download it again.`,
  );
}
