import { InputError } from "../../errors.js";
import type { ExtractOptions, ModelOptions } from "../../model/types.js";
import type { Args } from "../command.js";
import { byteSize, layerList, oneOf, position, wholeNumber } from "./values.js";

const group = "Model:";

export const ONE_MODEL = {
  model: {
    group,
    alias: "m",
    type: "string",
    describe: "A short name, a hub id or a folder (default: gpt2)",
  },
} as const;

export const SEVERAL_MODELS = {
  model: {
    ...ONE_MODEL.model,
    array: true,
    describe: "A short name, a hub id or a folder. Repeat for several (default: gpt2)",
  },
} as const;

/** How a model is loaded, and how text reaches it. */
export const MODEL_OPTIONS = {
  precision: { group, type: "string", describe: "q16, q8 or f32 (default: q16)" },
  bos: { group, type: "boolean", describe: "Put a start token first, or --no-bos" },
  chat: { group, type: "boolean", describe: "Use the model's chat template, or --no-chat" },
  system: { group, type: "string", describe: "The system message of a chat" },
  "control-tokens": {
    group,
    type: "boolean",
    describe: "Read a literal <|endoftext|> as the control token",
  },
  threads: { group, type: "string", describe: "How many threads to use" },
  "max-memory": { group, type: "string", describe: "The most memory to use: 500MB, 2GB" },
  cache: { group, type: "boolean", describe: "Reuse and store results, or --no-cache" },
} as const;

/** Which residuals are read. */
export const READ_OPTIONS = {
  layers: {
    group,
    type: "string",
    array: true,
    describe: "Indices and ranges from 0: 0,6,11 or 4-8 (default: all)",
  },
  position: {
    group,
    type: "string",
    describe: "last, last-word, mean or a token's index (default: last)",
  },
  site: {
    group,
    type: "string",
    describe: "resid_post (default), resid_pre, resid_mid, attn_out, mlp_out or final_norm",
  },
  center: { group, type: "boolean", describe: "Subtract each vector's own mean" },
} as const;

/** For a command's `refused`: all of `READ_OPTIONS`, for one reason. */
export function refuseReadOptions(reason: string): Record<string, string> {
  return Object.fromEntries(Object.keys(READ_OPTIONS).map((key) => [key, reason]));
}

export function modelOptions(args: Args<typeof MODEL_OPTIONS>): ModelOptions {
  return {
    precision: oneOf("--precision", args.precision, ["q16", "q8", "f32"]),
    bos: args.bos,
    chat: args.chat,
    system: args.system,
    controlTokens: args["control-tokens"],
    threads: wholeNumber("--threads", args.threads),
    maxMemory: byteSize("--max-memory", args["max-memory"]),
    cache: args.cache,
  };
}

export function readOptions(args: Partial<Args<typeof READ_OPTIONS>>): ExtractOptions {
  return {
    layers: layerList(args.layers),
    position: args.position === undefined ? undefined : position(args.position),
    site: args.site,
    center: args.center,
  };
}

/** For a command that reads in one fixed way: an option may repeat that way, but not change it. */
export function requireReading(
  args: Partial<Args<typeof READ_OPTIONS>>,
  fixed: ExtractOptions,
  owner: string,
): void {
  for (const [key, given] of Object.entries(readOptions(args))) {
    const wanted = fixed[key as keyof ExtractOptions];
    if (given === undefined || wanted === undefined || String(given) === String(wanted)) continue;
    throw new InputError(
      `${owner} is read with ${key} ${wanted}, not ${given}. Leave out --${key}.`,
    );
  }
}

/** For a command that takes its model, and how that is read, from a saved probe. */
export const PROBE_MODEL_OPTIONS = {
  model: { ...ONE_MODEL.model, describe: "Where the probe's model is (default: as it records)" },
  ...MODEL_OPTIONS,
  precision: { ...MODEL_OPTIONS.precision, describe: "q16, q8 or f32 (default: the probe's)" },
} as const;

/** `READ_OPTIONS`, left out of the help of a command that passes them to `requireReading`. */
export const FIXED_READ_OPTIONS = Object.fromEntries(
  Object.entries(READ_OPTIONS).map(([key, option]) => [key, { ...option, hidden: true }]),
) as unknown as typeof READ_OPTIONS;
