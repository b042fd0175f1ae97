import type { z } from "zod";
import type { EXTRACT_OPTIONS } from "../options.js";
import { resolveSite } from "../readout.js";
import { rowOf } from "../rows.js";
import type { Prompt, TokenResiduals } from "../types.js";
import { checkFits } from "../weights/memory-plan.js";
import { capture } from "./capture.js";
import type { ModelContext } from "./context.js";

/** The tokens of several prompts, end to end, and where each prompt's begin. */
export function joinTokens(
  prompts: readonly { tokens: readonly number[] }[],
): Pick<TokenResiduals, "tokens" | "offsets"> {
  const offsets = new Int32Array(prompts.length + 1);
  for (const [at, { tokens }] of prompts.entries()) offsets[at + 1] = offsets[at] + tokens.length;
  return { tokens: Int32Array.from(prompts.flatMap(({ tokens }) => tokens)), offsets };
}

/** Gathers the residuals of every token that the model is fed. */
export async function extractEveryToken(
  model: ModelContext,
  prompts: readonly Prompt[],
  options: Omit<z.output<typeof EXTRACT_OPTIONS>, "position">,
): Promise<TokenResiduals> {
  const { tokenizer, runtime, info } = model;
  const { width } = info;
  const { site, layers } = resolveSite(options, runtime.settings.architecture);
  const encoded = tokenizer.encodePrompts(prompts, {
    suffix: options.suffix,
    marks: options.marks,
  });
  const { tokens, offsets } = joinTokens(encoded);
  const length = tokens.length * layers.length * width;
  checkFits(0, 4 * length, runtime.settings.maxMemory);

  const values = new Float32Array(length);
  await capture(model, encoded, {
    ...options,
    position: "all",
    onResidual({ prompt, layer, values: own }) {
      for (let token = 0; token < own.length / width; token++) {
        const row = (offsets[prompt] + token) * layers.length + layers.indexOf(layer);
        values.set(rowOf(own, token, width), row * width);
      }
    },
  });
  const { center = false, suffix = tokenizer.suffixOf(encoded[0]) ?? "" } = options;
  const shape: TokenResiduals["shape"] = [tokens.length, layers.length, width];
  return { values, shape, tokens, offsets, layers, site, position: "all", center, suffix };
}
