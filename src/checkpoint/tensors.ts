import { stat } from "node:fs/promises";
import { InputError } from "../errors.js";
import { openSafetensors, type SafetensorsFile } from "../formats/safetensors.js";
import type { Dtype } from "../native/addon.js";

export const DTYPE_BYTES: Record<Dtype, number> = { F32: 4, F16: 2, BF16: 2 };

/** Offsets count bytes from the start of the tensor. */
export interface StoredTensor {
  dtype: Dtype;
  read(target: Uint8Array, offset: number): Promise<void>;
  readSync(target: Uint8Array, offset: number): void;
}

/** Tensors by name, from files or from a generator. */
export interface Tensors {
  has(name: string): boolean;
  /** Throws unless there is such a tensor, of this shape and a dtype that we load. */
  get(name: string, shape: number[]): StoredTensor;
  close(): Promise<void>;
}

/**
 * Returns a function that opens the shards. No file stays open between passes, so it first checks
 * that they are still the files that the model's identity was made from.
 */
export async function shardOpener(
  model: string,
  paths: string[],
  prefix: string,
): Promise<() => Promise<Tensors>> {
  const stamp = async (): Promise<string> => {
    const stats = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
    return stats.map((file) => `${file?.size} ${file?.mtimeMs}`).join();
  };
  const original = await stamp();
  return async () => {
    if ((await stamp()) !== original) {
      throw new InputError(`The weights of ${model} changed on disk. Load the model again.`);
    }
    return openShards(model, paths, prefix);
  };
}

async function openShards(model: string, paths: string[], prefix: string): Promise<Tensors> {
  const files: SafetensorsFile[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(files.map((file) => file.close()));
  };
  try {
    for (const path of paths) files.push(await openSafetensors(path));
  } catch (error) {
    await close();
    throw error;
  }

  const find = (name: string) => {
    for (const file of files) {
      const info = file.tensors.get(prefix + name) ?? file.tensors.get(name);
      if (info) return { file, info };
    }
  };
  const get = (name: string, shape: number[]): StoredTensor => {
    const refuse = (fault: string) => new InputError(`Cannot run ${model}: "${name}" ${fault}.`);
    const found = find(name);
    if (!found) throw refuse("is missing from its weights");
    const { file, info } = found;
    if (!Object.hasOwn(DTYPE_BYTES, info.dtype)) {
      throw refuse(`is ${info.dtype.slice(0, 20)}, and only F32, F16 and BF16 are supported`);
    }
    if (info.shape.join() !== shape.join()) {
      throw refuse(`has the shape [${info.shape}], but config.json calls for [${shape}]`);
    }
    return {
      dtype: info.dtype as Dtype,
      read: (target, offset) => file.read(target, info.offset + offset),
      readSync: (target, offset) => file.readSync(target, info.offset + offset),
    };
  };
  return { has: (name) => find(name) !== undefined, get, close };
}
