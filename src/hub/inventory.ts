import { removeOwnFiles } from "../cache/folders.js";
import { InputError, suggestion } from "../errors.js";
import { readGgufStart } from "../formats/gguf/start.js";
import { refuseOptions } from "../options.js";
import { fileBytes } from "./folders.js";
import { lmStudioModels } from "./lm-studio.js";
import { knownModels, type Listing } from "./manifest.js";
import type { FoundModel } from "./model-files.js";
import { type HubModel, parseHubName, parseModelName } from "./name.js";
import { ollamaModels } from "./ollama.js";
import {
  modelFolder,
  ownFiles,
  savedListing,
  savedNames,
  searchPlaces,
  storedBytes,
} from "./store.js";

export interface ModelEntry {
  /** What to pass as the model. */
  name: string;
  /** Absent for the models of Ollama and LM Studio. */
  repository?: string;
  commit?: string;
  /** `general.architecture` of a model of Ollama or LM Studio, if it can be read. */
  architecture?: string;
  /** The size of the weights. */
  bytes: number;
  /** What `removeModel` would free. */
  storedBytes: number;
  /** Where the weights are. "partial" means that only some of the files have been fetched. */
  status: "downloaded" | "python-cache" | "ollama" | "lm-studio" | "partial" | "absent";
}

/**
 * The models that have a short name, the others that were fetched, then those of Ollama and
 * LM Studio. Uses no network.
 */
export async function listModels(options?: undefined): Promise<ModelEntry[]> {
  refuseOptions("listModels", options);
  const known = knownModels();
  const entries: ModelEntry[] = [];
  for (const name of [...known.keys(), ...(await savedNames())]) {
    const model = parseHubName(name, known);
    const listing = model.pinned ?? (await savedListing(model));
    if (listing) entries.push(await describe(model, listing));
  }
  const found = (status: ModelEntry["status"], models: FoundModel[]) =>
    models.map(({ path, ...model }) => ({
      ...model,
      storedBytes: 0,
      status,
      architecture: architectureOf(path),
    }));
  return [
    ...entries,
    ...found("ollama", await ollamaModels()),
    ...found("lm-studio", await lmStudioModels()),
  ];
}

function architectureOf(path: string): string | undefined {
  try {
    return readGgufStart(path)?.architecture;
  } catch {
    // One unreadable file must not hide the others.
    return undefined;
  }
}

async function describe(model: HubModel, listing: Listing): Promise<ModelEntry> {
  const matching = (pattern: RegExp) =>
    Object.entries(listing.files).filter(([name]) => pattern.test(name));
  const [weights = []] = [/^model\.safetensors$/, /-of-\d+\.safetensors$/, /\.(safetensors|gguf)$/i]
    .map(matching)
    .filter((files) => files.length > 0);

  const stored = await storedBytes(model);
  let status: ModelEntry["status"] = stored > 0 ? "partial" : "absent";
  for (const place of await searchPlaces(model)) {
    const sizes = await Promise.all(weights.map(([name]) => fileBytes(place.pathOf(name))));
    if (weights.length === 0 || weights.some(([, file], i) => sizes[i] !== file.size)) continue;
    status = place.status;
    break;
  }
  const bytes = weights.reduce((sum, [, file]) => sum + file.size, 0);
  const { repository, commit } = listing;
  return { name: model.name, repository, commit, bytes, storedBytes: stored, status };
}

/** Deletes residprobe's own copy of a model. Python's cache and the user's files stay. */
export async function removeModel(
  name: string,
  options?: undefined,
): Promise<{ name: string; freedBytes: number }> {
  refuseOptions("removeModel", options);
  const model = await parseModelName(name);
  if ("ollama" in model) {
    throw new InputError(`${name} belongs to Ollama, and is only read. "ollama rm" removes it.`);
  }
  if (!("repository" in model)) {
    throw new InputError(
      `${name} is a file or folder of yours. Only downloaded models are removed.`,
    );
  }
  const freedBytes = await storedBytes(model);
  if (freedBytes === 0 && !model.pinned) {
    const hint = suggestion(name, await savedNames());
    throw new InputError(`residprobe has not downloaded ${name}.${hint}`);
  }
  await removeOwnFiles(modelFolder(model), await ownFiles(model));
  return { name: model.name, freedBytes };
}
