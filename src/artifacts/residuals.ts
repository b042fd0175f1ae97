import { createHash } from "node:crypto";
import { extname } from "node:path";
import { z } from "zod";
import { type PromptBody, promptKey } from "../conversation.js";
import { InputError, invalid } from "../errors.js";
import { checkShape } from "../formats/floats.js";
import { readNpy, writeNpy } from "../formats/npy.js";
import { openSafetensors, writeSafetensors } from "../formats/safetensors.js";
import { IMPORTED_READOUT } from "../model/options.js";
import { expecting, INDEX, PATH, parse, parseOptions, TEXT } from "../options.js";
import { fromMetadata, MODEL_INFO, PREDATES_TURNS, toMetadata } from "./metadata.js";
import {
  checkHoldsTokens,
  type StreamedTokens,
  TOKEN_FORMAT,
  writeTokenResiduals,
} from "./token-residuals.js";

const TENSOR = "residuals";
const TEXTS = expecting("a list of strings", z.array(TEXT).readonly());

/** What a .safetensors file of residuals records beside the values and how they were read. */
const ORIGIN = z.strictObject({
  /** One for each prompt. */
  ids: TEXTS.optional(),
  /** A short hash of each prompt's text or turns, which shows when the data has changed since. */
  digests: TEXTS.optional(),
  model: MODEL_INFO.optional(),
});

const FORMAT = {
  name: "residprobe-residuals",
  version: 2,
  settings: z.object({
    layers: expecting("a list of layers", z.array(INDEX)).nullable().default(null),
    position: IMPORTED_READOUT.shape.position.default(null),
    site: IMPORTED_READOUT.shape.site.nullable().default(null),
    center: IMPORTED_READOUT.shape.center.nullable().default(null),
    suffix: IMPORTED_READOUT.shape.suffix,
    tokens: IMPORTED_READOUT.shape.tokens,
    ...PREDATES_TURNS,
    ...ORIGIN.shape,
  }),
};

const RESIDUALS = FORMAT.settings.extend({
  values: expecting("a Float32Array", z.instanceof(Float32Array<ArrayBufferLike>)),
  shape: expecting("[prompts, layers, width]", z.tuple([INDEX, INDEX, INDEX])),
});

export type ResidualOrigin = z.input<typeof ORIGIN>;

/** Residuals that may come from elsewhere. A setting that is null, or left out, is unknown. */
export type ImportedResiduals = z.input<typeof RESIDUALS>;
export type LoadedResiduals = z.output<typeof RESIDUALS>;

/** Checks that the values, the shape and the settings fit together. */
export function parseResiduals(given: unknown, name = "residuals"): LoadedResiduals {
  const residuals = parse(RESIDUALS, given, name);
  const { values, shape, layers, ids, digests } = residuals;
  checkShape(name, shape, values.length);
  const lists = [
    ["layers", layers, shape[1]],
    ["ids", ids, shape[0]],
    ["digests", digests, shape[0]],
  ] as const;
  for (const [key, list, length] of lists) {
    if (list && list.length !== length) throw invalid(name, `${length} ${key}`, list.length);
  }
  return residuals;
}

export function digestOf(prompt: PromptBody): string {
  return createHash("sha256").update(promptKey(prompt)).digest("hex").slice(0, 12);
}

/** The format that a path's ending asks for. Call it early, to refuse a bad name before any work. */
export function residualFormat(path: string): "npy" | "safetensors" {
  const ending = extname(parse(PATH, path, "path"))
    .slice(1)
    .toLowerCase();
  if (ending === "npy" || ending === "safetensors") return ending;
  throw invalid("a file of residuals", "a name that ends in .npy or .safetensors", path);
}

/** Writes float32 [prompt, layer, width]. Only .safetensors has room for ids and settings. */
export async function saveResiduals(
  path: string,
  residuals: ImportedResiduals | StreamedTokens,
  origin?: ResidualOrigin,
): Promise<void> {
  const format = residualFormat(path);
  if (residuals?.position === "all") {
    checkHoldsTokens(format);
    return writeTokenResiduals(path, { ...residuals, ...parseOptions(ORIGIN, origin) });
  }
  const whole = { ...parse(RESIDUALS, residuals, "residuals"), ...parseOptions(ORIGIN, origin) };
  const { values, shape, ...settings } = parseResiduals(whole);
  if (format === "npy") return writeNpy(path, shape, values);
  const metadata = toMetadata(FORMAT, settings);
  await writeSafetensors(path, { [TENSOR]: { shape, values } }, metadata);
}

/** Reads [prompt, layer, width], or [prompt, width] as one layer. What a file lacks is null. */
export async function loadResiduals(path: string): Promise<LoadedResiduals> {
  if (residualFormat(path) === "npy") {
    const { shape, values } = await readNpy(path);
    return withoutSettings(path, shape, values);
  }
  const file = await openSafetensors(path);
  try {
    if (file.metadata.format === TOKEN_FORMAT.name) {
      throw new InputError(
        `${path} holds every token, and a study needs one vector for each prompt. ` +
          "Extract them at another --position, such as last or mean.",
      );
    }
    const name = file.tensors.size === 1 ? [...file.tensors.keys()][0] : TENSOR;
    const tensor = file.tensors.get(name);
    if (!tensor) {
      throw new InputError(
        `${path} has ${file.tensors.size} tensors, and none is named "${TENSOR}". ` +
          "Save one tensor, shaped [prompt, layer, width].",
      );
    }
    const plain = withoutSettings(path, tensor.shape, await file.readFloats(name));
    if (file.metadata.format !== FORMAT.name) return plain;
    return parseResiduals({ ...plain, ...fromMetadata(FORMAT, file) }, path);
  } finally {
    await file.close();
  }
}

function withoutSettings(path: string, sizes: number[], values: Float32Array): LoadedResiduals {
  if (sizes.length < 2 || sizes.length > 3 || values.length === 0) {
    throw new InputError(
      `${path} has the shape [${sizes.join(", ")}]. Save one vector for each prompt and layer, ` +
        "as [prompt, layer, width] or [prompt, width].",
    );
  }
  return parseResiduals({ values, shape: sizes.length === 2 ? [sizes[0], 1, sizes[1]] : sizes });
}
