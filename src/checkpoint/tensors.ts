import { InputError } from "../errors.js";
import { fileStamp } from "../formats/binary-file.js";
import { openSafetensors } from "../formats/safetensors.js";
import type { Dtype } from "../native/addon.js";
import { decodeValues, storedBytes } from "./dtypes.js";

const SAFETENSORS_DTYPES = ["F32", "F16", "BF16"];

/** Offsets count bytes from the start of the tensor. */
export interface StoredTensor {
  dtype: Dtype;
  read(target: Uint8Array, offset: number): Promise<void>;
  readSync(target: Uint8Array, offset: number): void;
}

/** Some of a tensor's values: whole rows, if it is quantized. */
export function readFloats(tensor: StoredTensor, first: number, count: number): Float32Array {
  const bytes = new Uint8Array(storedBytes(tensor.dtype, count));
  tensor.readSync(bytes, storedBytes(tensor.dtype, first));
  return decodeValues(bytes, tensor.dtype);
}

/** Tensors by name, from files or from a generator. */
export interface Tensors {
  has(name: string): boolean;
  /** Throws unless there is such a tensor, of this shape and a dtype that we load. */
  get(name: string, shape: number[]): StoredTensor;
  /** Norms' weights are their gains, even in a family that stores them less one. */
  hasWholeGains?: boolean;
  /** Throws if the files have changed, so that what was read may not be the model's weights. */
  checkUnchanged?(): void;
  close(): Promise<void>;
}

/** A file of weights, with its `fileStamp` from before the model's identity was made from it. */
export interface Shard {
  path: string;
  stamp: string;
}

/** A pass opens the shards and closes them, so no file stays open between passes. */
export async function openFiles<File extends { close(): Promise<void> }>(
  model: string,
  shards: Shard[],
  open: (path: string) => Promise<File>,
) {
  const checkUnchanged = (): void => {
    if (shards.every(({ path, stamp }) => fileStamp(path) === stamp)) return;
    throw new InputError(`The weights of ${model} changed on disk. Load the model again.`);
  };
  checkUnchanged();
  const files: File[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(files.map((file) => file.close()));
  };
  try {
    for (const { path } of shards) files.push(await open(path));
  } catch (error) {
    await close();
    throw error;
  }
  return { files, checkUnchanged, close };
}

export async function openShards(
  model: string,
  shards: Shard[],
  prefixes: string[],
): Promise<Tensors> {
  const { files, ...lifetime } = await openFiles(model, shards, openSafetensors);
  const find = (name: string) => {
    for (const file of files) {
      for (const prefix of [...prefixes, ""]) {
        const info = file.tensors.get(prefix + name);
        if (info) return { file, info };
      }
    }
  };
  const get = (name: string, shape: number[]): StoredTensor => {
    const refuse = (fault: string) => new InputError(`Cannot run ${model}: "${name}" ${fault}.`);
    const found = find(name);
    if (!found) throw refuse("is missing from its weights");
    const { file, info } = found;
    if (!SAFETENSORS_DTYPES.includes(info.dtype)) {
      throw refuse(`is ${info.dtype.slice(0, 20)}, and only F32, F16 and BF16 are supported`);
    }
    if (info.shape.join() !== shape.join()) {
      throw refuse(`has the shape [${info.shape}], but config.json calls for [${shape}]`);
    }
    return {
      dtype: info.dtype,
      read: (target, offset) => file.read(target, info.offset + offset),
      readSync: (target, offset) => file.readSync(target, info.offset + offset),
    };
  };
  return { has: (name) => find(name) !== undefined, get, ...lifetime };
}
