import { InputError, quote } from "../../errors.js";
import { type BinaryFile, openBinaryFile } from "../binary-file.js";
import { type GgufHeader, type GgufMetadata, type GgufTensor, readHeader } from "./header.js";
import { FILE_TYPES } from "./types.js";

export type { GgufMetadata, GgufTensor };

/** A model in one GGUF file, or in numbered parts. All but its tensors' data outlasts `close`. */
export interface Gguf {
  metadata: GgufMetadata;
  /** By llama.cpp's names, such as `blk.0.attn_q.weight`. Read one through its `file`. */
  tensors: Map<string, GgufTensor>;
  /** Such as "Q4_K_M" or "F16". */
  quantization: string;
  close(): Promise<void>;
}

/** Reads and checks the header of each part, given in any order. It reads no tensor's data. */
export async function openGguf(paths: readonly string[]): Promise<Gguf> {
  const files: BinaryFile[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(files.map((file) => file.close()));
  };
  try {
    for (const path of paths) files.push(await openBinaryFile(path));
    const { metadata, tensors } = joinParts(files);
    return { metadata, tensors, quantization: quantizationOf(metadata, tensors), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Only the first part has the model's metadata. Every part has its number and their count. */
function joinParts(files: BinaryFile[]): Pick<GgufHeader, "metadata" | "tensors"> {
  const tensors = new Map<string, GgufTensor>();
  const unseen = new Set<unknown>(files.keys());
  let metadata: GgufMetadata = {};
  for (const file of files) {
    const part = readHeader(file);
    const { "split.no": number = 0, "split.count": stated } = part.metadata;
    const count = Number(stated || 1);
    if (count !== files.length || !unseen.delete(number)) {
      throw new InputError(
        `${file.path} is part ${Number(number) + 1} of ${count}, which does not fit the ` +
          `${files.length} found. Keep all parts in one folder, under their original names.`,
      );
    }
    if (number === 0) metadata = part.metadata;
    for (const [name, tensor] of part.tensors) {
      if (tensors.has(name)) throw mismatch(file, `two have tensor ${quote(name)}`);
      tensors.set(name, tensor);
    }
  }
  const expected = metadata["split.tensors.count"] ?? tensors.size;
  if (files.length > 1 && expected !== tensors.size) {
    throw mismatch(files[0], `they have ${tensors.size} tensors of ${Number(expected)}`);
  }
  return { metadata, tensors };
}

function mismatch({ path }: BinaryFile, cause: string): InputError {
  return new InputError(`${path} and the other parts are not of one model: ${cause}.`);
}

/** The name that the file gives its mix of types, or else the type that fills most of it. */
function quantizationOf(metadata: GgufMetadata, tensors: Map<string, GgufTensor>): string {
  const named = FILE_TYPES[Number(metadata["general.file_type"])];
  if (named) return named;
  const sizes = new Map<string, number>();
  for (const { type, bytes } of tensors.values()) {
    sizes.set(type.name, (sizes.get(type.name) ?? 0) + bytes);
  }
  return [...sizes].sort(([, a], [, b]) => b - a)[0]?.[0] ?? "F32";
}
