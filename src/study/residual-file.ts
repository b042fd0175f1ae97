import { createHash } from "node:crypto";
import { extname } from "node:path";
import { InputError, invalid } from "../errors.js";
import { readNpy, writeNpy } from "../formats/npy.js";
import { openSafetensors, writeSafetensors } from "../formats/safetensors.js";
import { isCount } from "../formats/shape.js";
import type { Residuals } from "../model/types.js";
import type { ResidualOrigin } from "./options.js";
import {
  fromMetadata,
  isModelInfo,
  isText,
  READING_FIELDS,
  type StoredFormat,
  toMetadata,
} from "./stored-settings.js";

const TENSOR = "residuals";

const isAbsentOrTexts = (value: unknown) =>
  value === undefined || (Array.isArray(value) && value.every(isText));

const FORMAT: StoredFormat<Omit<Residuals, "values" | "shape"> & ResidualOrigin> = {
  name: "residprobe-residuals",
  version: 1,
  fields: {
    layers: (value) => Array.isArray(value) && value.every(isCount),
    ...READING_FIELDS,
    ids: isAbsentOrTexts,
    digests: isAbsentOrTexts,
    model: (value) => value === undefined || isModelInfo(value),
  },
};

export function digestOf({ text }: { text: string }): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/** The format that a path's ending asks for. Call it early, to refuse a bad name before any work. */
export function residualFormat(path: string): "npy" | "safetensors" {
  const ending = extname(path).slice(1).toLowerCase();
  if (ending === "npy" || ending === "safetensors") return ending;
  throw invalid("a file of residuals", "a name that ends in .npy or .safetensors", path);
}

/** Writes float32 [prompt, layer, width]. Only .safetensors has room for ids and settings. */
export async function saveResiduals(
  path: string,
  { values, shape, layers, site, position, center }: Residuals,
  { ids, digests, model }: ResidualOrigin = {},
): Promise<void> {
  if (residualFormat(path) === "npy") return writeNpy(path, shape, values);
  if (ids && ids.length !== shape[0]) throw invalid("ids", `${shape[0]} ids`, ids.length);
  const metadata = toMetadata(FORMAT, { layers, site, position, center, ids, digests, model });
  await writeSafetensors(path, { [TENSOR]: { shape, values } }, metadata);
}

/**
 * Reads [prompt, layer, width], or [prompt, width] as one layer. A file that records no settings
 * is taken as raw `resid_post` at the last token, with its layers numbered from 0.
 */
export async function loadResiduals(path: string): Promise<Residuals & ResidualOrigin> {
  if (residualFormat(path) === "npy") {
    const { shape, values } = await readNpy(path);
    return withDefaults(path, shape, values);
  }
  const file = await openSafetensors(path);
  try {
    const name = file.tensors.size === 1 ? [...file.tensors.keys()][0] : TENSOR;
    const tensor = file.tensors.get(name);
    if (!tensor) {
      throw new InputError(
        `${path} has ${file.tensors.size} tensors, and none is named "${TENSOR}". ` +
          "Save one tensor, shaped [prompt, layer, width].",
      );
    }
    const plain = withDefaults(path, tensor.shape, await file.readFloats(name));
    if (file.metadata.format !== FORMAT.name) return plain;
    const settings = fromMetadata(FORMAT, file);
    const [prompts, layers] = plain.shape;
    if (settings.layers.length !== layers || (settings.ids?.length ?? prompts) !== prompts) {
      throw new InputError(`${path} is damaged: its layers and ids do not fit its shape.`);
    }
    return { ...plain, ...settings };
  } finally {
    await file.close();
  }
}

function withDefaults(path: string, sizes: number[], values: Float32Array): Residuals {
  if (sizes.length < 2 || sizes.length > 3 || values.length === 0) {
    throw new InputError(
      `${path} has the shape [${sizes.join(", ")}]. Save one vector for each prompt and layer, ` +
        "as [prompt, layer, width] or [prompt, width].",
    );
  }
  const [prompts, layerCount, width] = sizes.length === 2 ? [sizes[0], 1, sizes[1]] : sizes;
  return {
    values,
    shape: [prompts, layerCount, width],
    layers: Array.from({ length: layerCount }, (_, layer) => layer),
    site: "resid_post",
    position: "last",
    center: false,
  };
}
