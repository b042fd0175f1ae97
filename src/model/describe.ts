import { readFile, stat } from "node:fs/promises";
import type { Architecture } from "../checkpoint/architecture.js";
import { familyOf, readArchitecture } from "../checkpoint/families/index.js";
import { InputError } from "../errors.js";
import { parseRecord } from "../formats/json.js";
import { resolveModel } from "../hub/index.js";
import { parse, parseOptions } from "../options.js";
import type { Task } from "../task.js";
import { digestOf } from "./identity.js";
import { MODEL_NAME, type TextOptions, TOKENIZER_OPTIONS } from "./options.js";
import { openChat } from "./text/chat.js";
import { defineTokenizer, type NamedTokens, type TokenizerFiles } from "./text/definition.js";
import { PromptTokenizer, type TokenizerSettings } from "./text/tokenizer.js";
import { Vocabulary } from "./text/vocabulary.js";
import type { Tokenizer } from "./types.js";

const MAX_FILE_BYTES = 100_000_000;

type Json = Record<string, unknown>;

/** A model's tokenizer, without fetching or reading its weights. */
export async function loadTokenizer(
  name: string,
  options: TextOptions & Task = {},
): Promise<Tokenizer> {
  const checked = parseOptions(TOKENIZER_OPTIONS, options);
  return (await describeModel(parse(MODEL_NAME, name, "name"), checked)).tokenizer;
}

/** What is known of a model from its config and tokenizer files, without its weights. */
export interface Description {
  name: string;
  architecture: Architecture;
  tokenizer: PromptTokenizer;
}

/** Refuses a model that cannot be run, before its weights are downloaded. */
export async function describeModel(
  name: string,
  options: TextOptions & Task,
): Promise<Description> {
  const { signal, onProgress } = options;
  const files = await resolveModel(name, { weights: false, signal, onProgress });
  const model = files.name;
  if ("gguf" in files) throw new InputError(`${model} has GGUF weights, which cannot be run yet.`);
  const config = await readJson(files.config);
  const architecture = readArchitecture(config, model);
  const tokenizerConfig = await readJson(files.tokenizerConfig);
  const generationConfig = await readJson(files.generationConfig);
  const { vocabulary, named } = openVocabulary(files.tokenizer, {
    config,
    tokenizerConfig,
    tokenizer: await readJson(files.tokenizer),
    specialTokensMap: await readJson(files.specialTokensMap),
    addedTokens: await readJson(files.addedTokens),
  });

  const template = files.chatTemplate
    ? await readText(files.chatTemplate)
    : templateOf(tokenizerConfig);
  const { chat: isChat = template !== undefined, system, controlTokens = false } = options;
  if (isChat && template === undefined) {
    throw new InputError(`${model} has no chat template. Leave out --chat.`);
  }
  if (system !== undefined && !isChat) {
    throw new InputError(`--system needs a chat template, and ${model} is being run without one.`);
  }
  const chat =
    isChat && template !== undefined
      ? await openChat({ model, template, named, system }, vocabulary)
      : undefined;

  const tokenOf = (name?: string | null) => (name ? vocabulary.idOf(name) : undefined);
  const automaticStart = vocabulary.automaticStart();
  const startsByDefault =
    !isChat && (familyOf(architecture).addsBos || automaticStart !== undefined);
  const [first] = wholeNumbers(tokenOf(automaticStart ?? named.bos_token), config.bos_token_id);
  const starts = options.bos ?? startsByDefault;
  if (starts && first === undefined) {
    throw new InputError(`${model} has no start token. Pass --no-bos.`);
  }
  let digest: string | undefined;
  const settings: TokenizerSettings = {
    model,
    context: architecture.context,
    rows: architecture.vocabulary,
    start: starts ? first : undefined,
    stops: wholeNumbers(
      generationConfig.eos_token_id ?? config.eos_token_id,
      tokenOf(named.eos_token),
    ),
    chat,
    system,
    controlTokens,
    get tokenizerDigest() {
      digest ??= digestOf(vocabulary.digest(), first);
      return digest;
    },
    templateDigest: chat?.digest,
    missingFiles: files.missing ?? [],
  };
  return { name, architecture, tokenizer: new PromptTokenizer(vocabulary, settings) };
}

async function readText(path: string): Promise<string> {
  if ((await stat(path)).size > MAX_FILE_BYTES) {
    throw new InputError(
      `${path} is over ${MAX_FILE_BYTES / 1e6} MB, too large for a model's settings.`,
    );
  }
  return new TextDecoder().decode(await readFile(path));
}

async function readJson(path: string | undefined): Promise<Json> {
  const values = path === undefined ? {} : parseRecord(await readText(path));
  if (!values) throw new InputError(`${path} is not a JSON object in UTF-8.`);
  return values;
}

function openVocabulary(
  path: string,
  files: TokenizerFiles,
): { vocabulary: Vocabulary; named: NamedTokens } {
  try {
    const definition = defineTokenizer(files);
    return { vocabulary: new Vocabulary(definition), named: definition.named };
  } catch (cause) {
    throw new InputError(`Cannot use the tokenizer in ${path}: ${(cause as Error).message}`, {
      cause,
    });
  }
}

function wholeNumbers(...values: unknown[]): number[] {
  return [...new Set(values.flat().filter(Number.isInteger) as number[])];
}

/** A config holds one template, or a list of named ones. */
function templateOf({ chat_template: stored }: Json): string | undefined {
  const template = Array.isArray(stored)
    ? stored.find((entry) => entry?.name === "default")?.template
    : stored;
  return typeof template === "string" ? template : undefined;
}
