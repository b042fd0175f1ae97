import { existsSync, statSync } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { InputError, invalid, suggestion } from "../errors.js";
import { readGgufStart } from "../formats/gguf/start.js";
import { expandHome } from "../formats/home-path.js";
import { aliases } from "./aliases.js";
import { filesUnder } from "./folders.js";
import { ggufChoices, partsOf } from "./gguf-names.js";
import { knownModels, type Listing } from "./manifest.js";
import { hasSafetensors } from "./model-files.js";
import { findPulled, OLLAMA_PREFIX } from "./ollama.js";

const REPOSITORY = /^(?!.*(?:--|\.\.))\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/;
const REVISION = /^(?!.*\.\.)\w[\w.+/-]{0,63}$/;
/** Only a colon after owner/name starts a quantization, so that of C:/models does not. */
const QUANTIZED = /^(?<before>[^:/\\]+\/[^:\\]+):(?<tag>[^@]*)(?<after>@.*)?$/s;
const TAG = /^\w[\w./-]{0,159}$/;

export interface HubModel {
  /** The short name if there is one, and otherwise the hub id. */
  name: string;
  repository: string;
  revision: string;
  /** What follows the colon, which picks one of the repository's GGUF models. */
  quantization?: string;
  /** The manifest's entry, for a model that has a short name. */
  pinned?: Listing;
}

/** A model on this machine that residprobe did not put there. `gguf` has the path of each part. */
export type LocalModel = { folder: string } | { gguf: string[] } | { ollama: string };

/** Decides whether a name is of a model on this machine or on the hub, without asking the hub. */
export async function parseModelName(name: string): Promise<HubModel | LocalModel> {
  if (typeof name !== "string" || name === "") throw invalid("model", "a name or a folder", name);
  if (name.toLowerCase().startsWith(OLLAMA_PREFIX)) return { ollama: name };
  const known = knownModels();
  const listing = known.get(name.toLowerCase());
  if (listing) {
    if (!existsSync(join(name, "config.json"))) return parseHubName(name, known);
    throw new InputError(
      `"${name}" is both a known model and a model folder here. ` +
        `Pass ./${name} for the folder, or ${listing.repository} for the known model.`,
    );
  }

  const path = resolve(expandHome(name));
  const stats = await stat(path).catch(() => undefined);
  if (aliases().has(name.toLowerCase()) && !existsSync(join(path, "config.json"))) {
    return parseHubName(name, known);
  }
  if (stats?.isDirectory()) return modelInFolder(name, path);
  if (stats) return modelInFile(name, path);
  if (/\.gguf$/i.test(name) && !QUANTIZED.test(name)) {
    throw new InputError(`There is no GGUF file at ${name}.`);
  }
  try {
    return parseHubName(name, known);
  } catch (error) {
    if (!(await findPulled(name))) throw error;
    throw new InputError(`To run Ollama's ${name}, pass ${OLLAMA_PREFIX}${name}`);
  }
}

/** Safetensors weights win over a GGUF file beside them. */
async function modelInFolder(name: string, folder: string): Promise<LocalModel> {
  const names = await filesUnder(folder, 1);
  const choices = hasSafetensors(names) ? [] : ggufChoices(names);
  if (choices.length === 0) return { folder };
  if (choices.length === 1) return { gguf: choices[0].parts.map((part) => join(folder, part)) };
  const files = choices.map(({ parts }) => parts[0]);
  throw new InputError(
    `${name} holds ${files.length} GGUF models. Pass the path of one: ${files.join(", ")}.`,
  );
}

function modelInFile(name: string, path: string): LocalModel {
  // For a file that is only named as one, `openGguf` says what is wrong.
  if (readGgufStart(path) || (/\.gguf$/i.test(name) && statSync(path).isFile()))
    return { gguf: partsOf(path) };
  throw new InputError(
    `${name} is not a GGUF file. Any other model is a folder with config.json, tokenizer.json ` +
      `and model.safetensors. If they are beside it, pass ${dirname(path)}`,
  );
}

/** A short name, an alias or a hub id, with an optional `@revision`. A hub id can have a `:TAG`. */
export function parseHubName(name: string, known = knownModels()): HubModel {
  const { before, tag, after = "" } = QUANTIZED.exec(name)?.groups ?? {};
  if (tag === undefined) return parseRepository(name, known);
  const { repository, revision } = parseRepository(before + after, known);
  if (!TAG.test(tag)) throw invalid(`the quantization of ${before}`, "a name such as Q4_K_M", tag);
  const tagged = `${before}${after}:${tag}`;
  return { name: tagged, repository, revision, quantization: tag };
}

function parseRepository(name: string, known: Map<string, Listing>): HubModel {
  const [, typed, revision] = /^([^@]*)(?:@(.*))?$/s.exec(name) as RegExpExecArray;
  const id = aliases().get(typed.toLowerCase()) ?? typed;
  const match = [...known].find(([shortName, { repository }]) =>
    [shortName, repository.toLowerCase()].includes(id.toLowerCase()),
  );
  if (match && (revision === undefined || revision === match[1].commit)) {
    const [shortName, pinned] = match;
    return { name: shortName, repository: pinned.repository, revision: pinned.commit, pinned };
  }

  const repository = match?.[1].repository ?? id;
  if (!REPOSITORY.test(repository)) {
    const names = [...known.keys()];
    const hint = suggestion(id, [...names, ...aliases().keys()]);
    throw new InputError(
      `There is no model or folder named ${JSON.stringify(name)}.${hint} ` +
        `Pass a folder, a GGUF file, ollama:NAME, a hub id as owner/name, or one of: ${names.join(", ")}.`,
    );
  }
  if (revision === undefined) return { name: repository, repository, revision: "main" };
  if (!REVISION.test(revision)) {
    throw invalid(`the revision of ${typed}`, "a branch, a tag or a commit after the @", revision);
  }
  return { name: `${repository}@${revision}`, repository, revision };
}
