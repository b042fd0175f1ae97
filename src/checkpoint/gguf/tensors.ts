import { InputError } from "../../errors.js";
import { type BinaryFile, openBinaryFile } from "../../formats/binary-file.js";
import type { Gguf } from "../../formats/gguf/open.js";
import type { Architecture } from "../architecture.js";
import { isReadable, storedBytes } from "../dtypes.js";
import { openFiles, type Shard, type StoredTensor, type Tensors } from "../tensors.js";

/** The tensors as they are stored. `fileOf` gives the open file for a path. */
export function storedTensors(
  model: string,
  tensors: Gguf["tensors"],
  fileOf?: (path: string) => BinaryFile,
): Pick<Tensors, "has" | "get"> {
  const get = (name: string, shape: number[]): StoredTensor => {
    const refuse = (fault: string) => new InputError(`Cannot run ${model}: "${name}" ${fault}.`);
    const found = tensors.get(name);
    if (!found) throw refuse("is missing from its weights");
    const dtype = found.type.name;
    if (!isReadable(dtype)) throw refuse(`is ${dtype}, which ggml cannot turn into floats`);
    if (found.shape.join() !== shape.join()) {
      throw refuse(`has the shape [${found.shape}], but the file's metadata calls for [${shape}]`);
    }
    const file = fileOf?.(found.file.path) ?? found.file;
    return {
      dtype,
      read: (target, offset) => file.read(target, found.offset + offset),
      readSync: (target, offset) => file.readSync(target, found.offset + offset),
    };
  };
  return { has: (name) => tensors.has(name), get };
}

/** Opens the files for one pass. `tensors` is from their header, which is read only once. */
export async function openGgufTensors(
  model: string,
  tensors: Gguf["tensors"],
  shards: Shard[],
  architecture: Architecture,
): Promise<Tensors> {
  const { files, ...lifetime } = await openFiles(model, shards, openBinaryFile);
  const byPath = new Map(files.map((file) => [file.path, file]));
  const stored = storedTensors(model, tensors, (path) => byPath.get(path) as BinaryFile);
  const get = (name: string, shape: number[]): StoredTensor => {
    const tensor = stored.get(name, shape);
    const heads = pairedHeads(name, architecture);
    const [, inputs = 1] = shape;
    const rowBytes = storedBytes(tensor.dtype, inputs);
    return heads > 0 ? unpaired(tensor, heads, architecture.headWidth, rowBytes) : tensor;
  };
  return { ...lifetime, has: stored.has, get };
}

/** How many of a tensor's first heads the converter reordered: a Llama's queries and keys. */
function pairedHeads(name: string, { family, heads, kvHeads }: Architecture): number {
  if (family !== "llama") return 0;
  const [, , role] = name.split(".");
  return { attn_q: heads, attn_k: kvHeads, attn_qkv: heads + kvHeads }[role] ?? 0;
}

/**
 * The engine rotates feature i of a head together with feature i + half. The converter puts those
 * two side by side, and this puts them back. The tensor must be read whole.
 */
function unpaired(
  tensor: StoredTensor,
  heads: number,
  headWidth: number,
  rowBytes: number,
): StoredTensor {
  const reorder = (values: Uint8Array): void => {
    const paired = new Uint8Array(headWidth * rowBytes);
    for (let start = 0; start < heads * paired.length; start += paired.length) {
      paired.set(values.subarray(start, start + paired.length));
      for (let row = 0; row < headWidth; row++) {
        const place = ((row % 2) * headWidth) / 2 + Math.floor(row / 2);
        values.set(paired.subarray(row * rowBytes, (row + 1) * rowBytes), start + place * rowBytes);
      }
    }
  };
  return {
    dtype: tensor.dtype,
    read: (target, offset) => tensor.read(target, offset).then(() => reorder(target)),
    readSync(target, offset) {
      tensor.readSync(target, offset);
      reorder(target);
    },
  };
}
