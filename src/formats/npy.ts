// The format: a magic string, a version, a length, a Python dict of that length, then the data.
// https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html
import { InputError } from "../errors.js";
import { writeAtomically } from "./atomic-write.js";
import { type BinaryFile, openBinaryFile, readBytes } from "./binary-file.js";
import { checkShape, countValues, isShape, toFloats } from "./floats.js";

const MAGIC = "\x93NUMPY";
/** NumPy's own default limit. */
const MAX_HEADER_BYTES = 10_000;
const DATA_ALIGNMENT = 64;
const SWAP_BYTES = { 2: "swap16", 4: "swap32", 8: "swap64" } as const;

/** Reads float16, float32 or float64, in either byte order and either axis order, as row-major. */
export async function readNpy(path: string): Promise<{ shape: number[]; values: Float32Array }> {
  const file = await openBinaryFile(path);
  try {
    const { text, dataOffset } = await readHeader(file);
    const { shape, valueBytes, isBigEndian, isFortran } = parseHeader(path, text);
    const length = countValues(shape) * valueBytes;
    if (dataOffset + length !== file.size) {
      const found = file.size - dataOffset;
      throw damaged(path, `its shape [${shape}] needs ${length} bytes, but it has ${found}`);
    }
    const bytes = await readBytes(file, dataOffset, length);
    if (isBigEndian) bytes[SWAP_BYTES[valueBytes]]();
    const values = toFloats(bytes, `F${valueBytes * 8}`);
    return { shape, values: isFortran ? toRowMajor(values, shape) : values };
  } finally {
    await file.close();
  }
}

async function readHeader(file: BinaryFile) {
  const start = await readBytes(file, 0, 12);
  if (start.toString("latin1", 0, 2) === "PK") {
    throw new InputError(
      `${file.path} is a zip archive, as numpy.savez and torch.save write. ` +
        "Save one array with numpy.save instead.",
    );
  }
  if (start.toString("latin1", 0, 6) !== MAGIC) {
    throw damaged(file.path, "it does not start with NumPy's signature");
  }
  const version = start[6];
  if (version < 1 || version > 3) throw damaged(file.path, `its version ${version} is unknown`);
  const lengthBytes = version === 1 ? 2 : 4;
  const length = start.readUIntLE(8, lengthBytes);
  if (length > MAX_HEADER_BYTES) {
    throw damaged(file.path, `its header is longer than ${MAX_HEADER_BYTES} bytes`);
  }
  const text = (await readBytes(file, 8 + lengthBytes, length)).toString("latin1");
  return { text, dataOffset: 8 + lengthBytes + length };
}

function parseHeader(path: string, text: string) {
  const field = (key: string, value: RegExp) =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${value.source}`).exec(text)?.[1];
  const dtype = field("descr", /['"]([<>|=\w[\]]{1,16})['"]/);
  const order = field("fortran_order", /(True|False)/);
  const sizes = field("shape", /\(([\d\s,L]*)\)/);
  const shape = (sizes?.match(/\d+/g) ?? []).map(Number);
  if (!order || sizes === undefined || !isShape(shape)) {
    throw damaged(path, "its header has no valid shape and order");
  }
  if (!dtype || !/^[<>]f[248]$/.test(dtype)) {
    throw new InputError(
      `${path} holds ${dtype ? `values of dtype ${dtype}` : "records"}, not float16, float32 or ` +
        'float64. Save it with numpy.save(path, array.astype("float32")).',
    );
  }
  const valueBytes = Number(dtype[2]) as 2 | 4 | 8;
  return { shape, valueBytes, isBigEndian: dtype[0] === ">", isFortran: order === "True" };
}

/** In Fortran order the first index changes fastest. */
function toRowMajor(values: Float32Array, shape: number[]): Float32Array {
  const strides = shape.map((_, axis) => countValues(shape.slice(axis + 1)));
  const index = shape.map(() => 0);
  const result = new Float32Array(values.length);
  let target = 0;
  for (let source = 0; source < values.length; source++) {
    result[target] = values[source];
    for (let axis = 0; axis < shape.length; axis++) {
      target += strides[axis];
      if (++index[axis] < shape[axis]) break;
      target -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return result;
}

/** Writes row-major float32 values, in version 1.0 of the format. */
export async function writeNpy(
  path: string,
  shape: readonly number[],
  values: Float32Array,
): Promise<void> {
  checkShape(path, shape, values.length);
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const text = `{'descr': '<f4', 'fortran_order': False, 'shape': (${tuple}), }`;
  const textOffset = 10;
  const length = Math.ceil((textOffset + text.length + 1) / DATA_ALIGNMENT) * DATA_ALIGNMENT;
  const header = Buffer.alloc(length, " ");
  header.write(`${MAGIC}\x01\x00`, "latin1");
  header.writeUInt16LE(length - textOffset, 8);
  header.write(text, textOffset);
  header.write("\n", length - 1);
  await writeAtomically(path, [header, values]);
}

function damaged(path: string, cause: string): InputError {
  return new InputError(`${path} is not a whole .npy file: ${cause}. Save it with numpy.save.`);
}
