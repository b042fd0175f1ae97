// The residuals of every token, as a .safetensors file for other programs to read.
import { z } from "zod";
import { InputError } from "../errors.js";
import { writeSafetensors } from "../formats/safetensors.js";
import type { TokenResiduals } from "../model/types.js";
import { toMetadata } from "./metadata.js";

export const TOKEN_FORMAT = {
  name: "residprobe-token-residuals",
  version: 1,
  settings: z.looseObject({}),
};

/** The values may arrive a few prompts at a time, so that they need not fit in memory. */
export type StreamedTokens = Omit<TokenResiduals, "values"> & {
  values: Float32Array | AsyncIterable<Float32Array>;
};

export function checkHoldsTokens(format: "npy" | "safetensors"): void {
  if (format === "safetensors") return;
  throw new InputError(
    "Prompts differ in length, so the position all needs a .safetensors file, which has room " +
      "for the tokens and each prompt's offset.",
  );
}

/** Writes `residuals` [token, layer, width], `tokens` [token] and `offsets` [prompt + 1]. */
export function writeTokenResiduals(
  path: string,
  { values, shape, tokens, offsets, ...settings }: StreamedTokens,
): Promise<void> {
  const tensors = {
    residuals: { shape, values },
    tokens: { shape: [shape[0]], values: tokens },
    offsets: { shape: [offsets.length], values: offsets },
  };
  return writeSafetensors(path, tensors, toMetadata(TOKEN_FORMAT, settings));
}
