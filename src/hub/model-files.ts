import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { EnvironmentError, InputError } from "../errors.js";
import { fileStamp } from "../formats/binary-file.js";
import { fileError } from "../formats/file-errors.js";
import { isRecord, readRecord } from "../formats/json.js";
import type { Task } from "../task.js";
import { digestFile } from "./checksum.js";

const SINGLE_WEIGHTS = "model.safetensors";
const SHARD_INDEX = "model.safetensors.index.json";

const TOKEN_FILES = [
  ["specialTokensMap", "special_tokens_map.json"],
  ["addedTokens", "added_tokens.json"],
] as const;

export const GGUF_ADVICE =
  "residprobe reads a model's original safetensors weights, because rounded ones change the " +
  "residuals that it measures. Pass the hub id or the folder of the model it was made from.";

/** The paths of a model's files, all of which are on this machine. */
export interface ModelFiles {
  /** As the caller gave it. */
  name: string;
  config: string;
  tokenizer: string;
  tokenizerConfig?: string;
  generationConfig?: string;
  chatTemplate?: string;
  specialTokensMap?: string;
  addedTokens?: string;
  /** Which of special_tokens_map.json and added_tokens.json could not be downloaded. */
  missing?: string[];
  /** Every shard, in order of name, with its `fileStamp`. Empty when weights were not asked for. */
  weights: { path: string; sha256: string; stamp: string }[];
}

export interface ResolveOptions extends Task {
  /** Without weights, only the config and the tokenizer are fetched. */
  weights: boolean;
}

/** A folder or a repository. */
export interface FileSource {
  /** The files directly inside it. No other name is ever passed to `locate`. */
  names: string[];
  locate(name: string): Promise<string>;
}

export async function folderSource(folder: string): Promise<FileSource> {
  const names = await readdir(folder).catch((error) => {
    throw fileError(error, "read", folder);
  });
  return { names, locate: async (name) => join(folder, name) };
}

/** Picks the files that make up a model. */
export async function gatherModelFiles(
  name: string,
  source: FileSource,
  options: ResolveOptions,
): Promise<ModelFiles> {
  checkFileNames(name, source.names, options.weights);
  const optional = (file: string) =>
    source.names.includes(file) ? source.locate(file) : undefined;
  const files: ModelFiles = {
    name,
    config: await source.locate("config.json"),
    tokenizer: await source.locate("tokenizer.json"),
    tokenizerConfig: await optional("tokenizer_config.json"),
    generationConfig: await optional("generation_config.json"),
    chatTemplate: await optional("chat_template.jinja"),
    weights: [],
  };
  await addTokenFiles(files, source);
  for (const shard of options.weights ? await shardNames(name, source) : []) {
    const path = await source.locate(shard);
    // Taken before the hash, so that a change during the hashing is noticed later.
    const stamp = fileStamp(path);
    files.weights.push({ path, stamp, sha256: await digestFile(path, "sha256", options) });
  }
  return files;
}

/** These two files seldom add a token, so the model runs without them if their download fails. */
async function addTokenFiles(files: ModelFiles, source: FileSource): Promise<void> {
  const settings = (files.tokenizerConfig && (await readRecord(files.tokenizerConfig))) || {};
  if (["added_tokens_decoder", "bos_token", "eos_token"].every((key) => key in settings)) return;
  const wanted = TOKEN_FILES.filter(([, name]) => source.names.includes(name));
  try {
    for (const [key, name] of wanted) files[key] = await source.locate(name);
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    files.missing = wanted.filter(([key]) => !files[key]).map(([, name]) => name);
  }
}

/** Refuses a set of files that is not a model, and says what to do. */
export function checkFileNames(model: string, names: string[], needsWeights: boolean): void {
  const fault = (cause: string) => new InputError(`${model} ${cause}`);
  const has = (pattern: RegExp) => names.some((name) => pattern.test(name));
  const hasConfig = names.includes("config.json");
  const hasWeights = names.includes(SINGLE_WEIGHTS) || names.includes(SHARD_INDEX);
  if (!hasWeights && (needsWeights || !hasConfig)) {
    if (has(/\.gguf$/i)) throw fault(`has only GGUF weights. ${GGUF_ADVICE}`);
    if (has(/^adapter_config\.json$/)) {
      throw fault(
        "is an adapter, not a whole model. Merge it with PEFT's merge_and_unload, and save it.",
      );
    }
    if (has(/\.safetensors$/)) throw fault(`has neither ${SINGLE_WEIGHTS} nor ${SHARD_INDEX}.`);
    if (has(/\.(bin|pt|pth|ckpt|pkl)$/)) {
      throw fault(
        "has only pickle weights, which can run code when they are loaded. Use a copy with " +
          "safetensors weights: if you trust this one, save_pretrained in transformers writes them.",
      );
    }
  }
  if (!hasConfig)
    throw fault("has no config.json. A model is a folder as save_pretrained writes it.");
  if (needsWeights && !hasWeights) throw fault(`has no weights: ${SINGLE_WEIGHTS} is missing.`);
  if (!names.includes("tokenizer.json")) {
    throw fault(
      "has no tokenizer.json. Put the base model's beside the weights in a folder, or write one " +
        "with AutoTokenizer.from_pretrained(name).save_pretrained(folder) in transformers.",
    );
  }
}

async function shardNames(name: string, source: FileSource): Promise<string[]> {
  if (source.names.includes(SINGLE_WEIGHTS)) return [SINGLE_WEIGHTS];
  const weightMap = (await readRecord(await source.locate(SHARD_INDEX)))?.weight_map;
  const shards = isRecord(weightMap) ? [...new Set(Object.values(weightMap).map(String))] : [];
  if (shards.length === 0) {
    throw new InputError(`${SHARD_INDEX} of ${name} is damaged: it has no weight_map.`);
  }
  for (const shard of shards) {
    if (shard.endsWith(".safetensors") && source.names.includes(shard)) continue;
    throw new InputError(
      `${SHARD_INDEX} of ${name} lists ${JSON.stringify(shard.slice(0, 120))}, ` +
        "which is not a safetensors file in the same folder.",
    );
  }
  return shards.sort();
}
