import { readFile, stat } from "node:fs/promises";
import type { Architecture } from "../checkpoint/architecture.js";
import { familyOf, readArchitecture } from "../checkpoint/families/index.js";
import { checkGgufArchitecture, readGgufArchitecture } from "../checkpoint/gguf/architecture.js";
import { InputError } from "../errors.js";
import { openGguf } from "../formats/gguf/open.js";
import { parseRecord } from "../formats/json.js";
import { resolveModel } from "../hub/index.js";
import type { GgufFiles, ModelFiles } from "../hub/model-files.js";
import { parse, parseOptions } from "../options.js";
import type { Task } from "../task.js";
import { MODEL_NAME, type TextOptions, TOKENIZER_OPTIONS } from "./options.js";
import { defineTokenizer, type TokenizerFiles } from "./text/definition.js";
import { ggufText } from "./text/gguf.js";
import { openTokenizer, type TextSource } from "./text/open.js";
import type { PromptTokenizer } from "./text/tokenizer.js";
import { Vocabulary } from "./text/vocabulary.js";
import { missingFileWarnings, ollamaWarnings } from "./text/warnings.js";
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
  const checkArchitecture = (found: string) => checkGgufArchitecture(found, name);
  const files = await resolveModel(name, { weights: false, checkArchitecture, signal, onProgress });
  const { architecture, text } =
    "gguf" in files ? await describeGguf(files, options) : await describeFolder(files);
  const addsStart = text.addsStart || familyOf(architecture).addsBos === true;
  const sizes = { model: files.name, context: architecture.context, rows: architecture.vocabulary };
  const tokenizer = await openTokenizer({ ...text, addsStart }, sizes, options);
  return { name, architecture, tokenizer };
}

interface Contents {
  architecture: Architecture;
  text: TextSource;
}

async function describeFolder(files: ModelFiles): Promise<Contents> {
  const config = await readJson(files.config);
  const architecture = readArchitecture(config, files.name);
  const tokenizerConfig = await readJson(files.tokenizerConfig);
  const generationConfig = await readJson(files.generationConfig);
  const parsed: TokenizerFiles = {
    config,
    tokenizerConfig,
    tokenizer: await readJson(files.tokenizer),
    specialTokensMap: await readJson(files.specialTokensMap),
    addedTokens: await readJson(files.addedTokens),
  };
  const { vocabulary, named } = explained(files.tokenizer, () => {
    const definition = defineTokenizer(parsed);
    return { vocabulary: new Vocabulary(definition), named: definition.named };
  });

  const tokenOf = (name?: string | null) => (name ? vocabulary.idOf(name) : undefined);
  const automaticStart = vocabulary.automaticStart();
  const text: TextSource = {
    vocabulary,
    named,
    template: files.chatTemplate ? await readText(files.chatTemplate) : templateOf(tokenizerConfig),
    start: wholeNumbers(tokenOf(automaticStart ?? named.bos_token), config.bos_token_id)[0],
    addsStart: automaticStart !== undefined,
    stops: wholeNumbers(
      generationConfig.eos_token_id ?? config.eos_token_id,
      tokenOf(named.eos_token),
    ),
    fileWarnings: missingFileWarnings(files),
  };
  return { architecture, text };
}

async function describeGguf(files: GgufFiles, options: TextOptions): Promise<Contents> {
  const gguf = await openGguf(files.gguf);
  const architecture = await readGgufArchitecture(gguf, files.name).finally(gguf.close);
  const text = explained(files.name, () => ggufText(gguf.metadata));
  const fileWarnings = ollamaWarnings(files, text.template, options);
  return { architecture, text: { ...text, fileWarnings } };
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

/** Any failure to build a tokenizer is a fault of the file. */
function explained<Result>(file: string, build: () => Result): Result {
  try {
    return build();
  } catch (cause) {
    const fault = (cause as Error).message.replace(/\.?$/, ".");
    throw new InputError(`Cannot use the tokenizer in ${file}: ${fault}`, { cause });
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
