import { join } from "node:path";
import { EnvironmentError, InputError, RefusalError } from "../errors.js";
import { parseGgufStart, START_BYTES } from "../formats/gguf/start.js";
import { parseOptions } from "../options.js";
import { TASK_OPTIONS, type Task } from "../task.js";
import { isListedFile } from "./checksum.js";
import { filesUnder } from "./folders.js";
import { chooseGguf } from "./gguf-names.js";
import type { Listing } from "./manifest.js";
import {
  checkFileNames,
  type FileSource,
  folderSource,
  type GgufFiles,
  gatherGgufFiles,
  gatherModelFiles,
  type ModelFiles,
  type ResolveOptions,
} from "./model-files.js";
import { type HubModel, parseModelName } from "./name.js";
import { ollamaFiles } from "./ollama.js";
import { revisionSnapshots } from "./python-cache.js";
import { hasDownloads, ownPath, savedListing, saveListing, searchPlaces } from "./store.js";

/** `"gguf" in files` tells the two apart. */
export type ResolvedFiles = ModelFiles | GgufFiles;

/**
 * Finds a model's files, and downloads those that are missing. `name` is a short name, a hub id
 * with an optional `@revision` and `:QUANTIZATION`, a folder, a GGUF file or `ollama:NAME`.
 * A branch stays at the commit that was first fetched.
 */
export async function resolveModel(name: string, options: ResolveOptions): Promise<ResolvedFiles> {
  options.signal?.throwIfAborted();
  const model = await parseModelName(name);
  if ("folder" in model) return gatherModelFiles(name, await folderSource(model.folder), options);
  if ("gguf" in model) return gatherGgufFiles(name, model.gguf, options);
  if ("ollama" in model) return ollamaFiles(name, options);
  return { ...(await resolveHubModel(model, options)), name };
}

/** Downloads a whole model, and moves a branch on to its newest commit. */
export async function pullModel(name: string, task: Task = {}): Promise<ResolvedFiles> {
  const options = { ...parseOptions(TASK_OPTIONS, task), weights: true };
  const model = await parseModelName(name);
  if (!("repository" in model) || model.pinned) return resolveModel(name, options);
  return { ...(await listedFiles(model, await refreshListing(model, options), options)), name };
}

/**
 * The files of a model on the hub. The network code is loaded only if something is missing.
 * When the hub refuses or is out of reach, the copy in Python's cache is used, as transformers does.
 */
async function resolveHubModel(model: HubModel, options: ResolveOptions): Promise<ResolvedFiles> {
  if (model.pinned) return listedFiles(model, model.pinned, options);
  const copy = await pythonCopy(model, options);
  try {
    const listing =
      (await savedListing(model)) ?? (await refreshListing(model, options, copy !== undefined));
    return await listedFiles(model, listing, options);
  } catch (error) {
    const isUnavailable = error instanceof EnvironmentError || error instanceof RefusalError;
    // Python's copy may be of another commit than the files that were downloaded.
    if (!isUnavailable || !copy || (await hasDownloads(model))) throw error;
    return gatherFiles(model, copy, options);
  }
}

/** The files that `listing` names, each found on disk or downloaded. */
async function listedFiles(
  model: HubModel,
  listing: Listing,
  options: ResolveOptions,
): Promise<ResolvedFiles> {
  async function find(name: string): Promise<string | undefined> {
    for (const { pathOf } of await searchPlaces(model)) {
      if (await isListedFile(pathOf(name), listing.files[name], options)) return pathOf(name);
    }
  }
  const remote = (name: string) => ({
    subject: `${model.name} (${name})`,
    isPinned: model.pinned !== undefined,
    remotePath: `${listing.repository}/resolve/${listing.commit}/${name}`,
  });
  async function download(name: string): Promise<string> {
    const { downloadFile } = await import("./network/download.js");
    const target = ownPath(model, name);
    await downloadFile({ ...remote(name), target, file: listing.files[name] }, options);
    return target;
  }
  /** A GGUF model's settings are in its weights' file, so this is all that can be checked first. */
  async function preview(parts: string[]): Promise<void> {
    const missing: string[] = [];
    for (const part of parts) if (!(await find(part))) missing.push(part);
    if (options.checkArchitecture && missing.includes(parts[0])) {
      const { fetchStart } = await import("./network/peek.js");
      const start = parseGgufStart(await fetchStart(remote(parts[0]), START_BYTES, options));
      if (start?.architecture) options.checkArchitecture(start.architecture);
    }
    if (missing.length < 2) return;
    const stage = `Downloading ${model.name} (${missing.length} parts)`;
    const total = missing.reduce((sum, part) => sum + listing.files[part].size, 0);
    options.onProgress?.({ stage, done: 0, total, unit: "bytes" });
  }
  const names = Object.keys(listing.files);
  if (model.quantization) await preview(names);
  const locate = async (name: string) => (await find(name)) ?? download(name);
  return gatherFiles(model, { names, locate }, options);
}

async function gatherFiles(
  model: HubModel,
  source: FileSource,
  options: ResolveOptions,
): Promise<ResolvedFiles> {
  if (!model.quantization) return gatherModelFiles(model.name, source, options);
  const paths: string[] = [];
  for (const part of source.names) paths.push(await source.locate(part));
  return gatherGgufFiles(model.name, paths, options);
}

/** The files that a model may use: for a GGUF model, only its parts. Throws if they make none. */
function usableNames(model: HubModel, names: string[], { weights }: ResolveOptions): string[] {
  if (model.quantization) return chooseGguf(model.name.split(":")[0], names, model.quantization);
  checkFileNames(model.name, names, weights);
  return names;
}

/** What Python has cached for this revision, if it has all the files that are needed. */
async function pythonCopy(
  model: HubModel,
  options: ResolveOptions,
): Promise<FileSource | undefined> {
  for (const snapshot of await revisionSnapshots(model)) {
    try {
      const names = usableNames(
        model,
        await filesUnder(snapshot, model.quantization ? 3 : 1),
        options,
      );
      return { names, locate: async (name) => join(snapshot, name) };
    } catch (error) {
      if (!(error instanceof InputError || error instanceof EnvironmentError)) throw error;
    }
  }
  return undefined;
}

/** Asks the hub for a revision's files, and saves the listing if they make a model. */
async function refreshListing(
  model: HubModel,
  options: ResolveOptions,
  once = false,
): Promise<Listing> {
  const { fetchListing } = await import("./network/listing.js");
  const whole = await fetchListing(model, { ...options, once });
  const names = usableNames(model, Object.keys(whole.files), options);
  const files = Object.fromEntries(names.map((name) => [name, whole.files[name]]));
  const listing = { ...whole, files };
  await saveListing(model, listing);
  return listing;
}
