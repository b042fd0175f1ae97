import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { EnvironmentError, InputError, quote } from "../errors.js";
import { fileStamp } from "../formats/binary-file.js";
import { fileError } from "../formats/file-errors.js";
import { isRecord, readRecord } from "../formats/json.js";
import type { Task } from "../task.js";
import { digestFile } from "./checksum.js";
import { ggufChoices, unknownGguf } from "./gguf-names.js";

const SINGLE_WEIGHTS = "model.safetensors";
const SHARD_INDEX = "model.safetensors.index.json";

const TOKEN_FILES = [
  ["specialTokensMap", "special_tokens_map.json"],
  ["addedTokens", "added_tokens.json"],
] as const;

/** A file of weights, with its `fileStamp`. */
export interface WeightFile {
  path: string;
  sha256: string;
  stamp: string;
}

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
  /** Every shard, in order of name. Empty when weights were not asked for. */
  weights: WeightFile[];
}

/** A GGUF model's files, all of which are on this machine. */
export interface GgufFiles {
  /** As the caller gave it. */
  name: string;
  /** The path of each part, for `openGguf`. */
  gguf: string[];
  /** The same files, with their digests. Empty when weights were not asked for. */
  weights: WeightFile[];
  /** What Ollama keeps outside the file. Its template is in Go's language, and not in Jinja. */
  ollama?: { template?: string; system?: string };
}

/** A GGUF model that another program keeps. `path` is of its first part. */
export interface FoundModel {
  name: string;
  path: string;
  bytes: number;
}

export interface ResolveOptions extends Task {
  /** Without weights, only the config and the tokenizer are fetched. A GGUF file holds all three. */
  weights: boolean;
  /** Gets `general.architecture` before a GGUF file is downloaded, and may throw to refuse it. */
  checkArchitecture?(name: string): void;
}

/** A folder or a repository. */
export interface FileSource {
  /** Its files. No other name is ever passed to `locate`. */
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
    files.weights.push(await stampWeights(await source.locate(shard), options));
  }
  return files;
}

export async function gatherGgufFiles(
  name: string,
  gguf: string[],
  options: ResolveOptions,
): Promise<GgufFiles> {
  const missing = gguf.find((path) => !existsSync(path));
  if (missing) {
    throw new InputError(`${name} comes in ${gguf.length} parts, and ${missing} is missing.`);
  }
  const weights: WeightFile[] = [];
  for (const path of options.weights ? gguf : []) weights.push(await stampWeights(path, options));
  return { name, gguf, weights };
}

async function stampWeights(path: string, task: Task): Promise<WeightFile> {
  // Taken before the hash, so that a change during the hashing is noticed later.
  const stamp = fileStamp(path);
  return { path, stamp, sha256: await digestFile(path, "sha256", task) };
}

export function hasSafetensors(names: readonly string[]): boolean {
  return names.includes(SINGLE_WEIGHTS) || names.includes(SHARD_INDEX);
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
  const hasWeights = hasSafetensors(names);
  if (!hasWeights && ggufChoices(names).length > 0) throw unknownGguf(model, names);
  if (!hasWeights && (needsWeights || !hasConfig)) {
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
      `${SHARD_INDEX} of ${name} lists ${quote(shard)}, ` +
        "which is not a safetensors file in the same folder.",
    );
  }
  return shards.sort();
}
