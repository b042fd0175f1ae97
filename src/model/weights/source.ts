import type { Architecture } from "../../checkpoint/architecture.js";
import { familyOf } from "../../checkpoint/families/index.js";
import { openGgufTensors } from "../../checkpoint/gguf/tensors.js";
import { openShards, type Tensors } from "../../checkpoint/tensors.js";
import { openGguf } from "../../formats/gguf/open.js";
import type { ResolvedFiles } from "../../hub/index.js";

/** Where a model's weights come from: safetensors, or a GGUF file. */
export interface WeightSource {
  openTensors(): Promise<Tensors>;
  quantization?: string;
}

export async function weightSource(
  files: ResolvedFiles,
  architecture: Architecture,
): Promise<WeightSource> {
  const { name, weights } = files;
  if (!("gguf" in files)) {
    const { prefixes } = familyOf(architecture).layout(architecture);
    return { openTensors: () => openShards(name, weights, prefixes) };
  }
  const { tensors, quantization, close } = await openGguf(files.gguf);
  await close();
  return { openTensors: () => openGgufTensors(name, tensors, weights, architecture), quantization };
}
