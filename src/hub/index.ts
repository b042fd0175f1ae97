import { join } from "node:path";
import { EnvironmentError, InputError, RefusalError } from "../errors.js";
import { parseOptions } from "../options.js";
import { TASK_OPTIONS, type Task } from "../task.js";
import { isListedFile } from "./checksum.js";
import type { Listing } from "./manifest.js";
import {
  checkFileNames,
  type FileSource,
  folderSource,
  gatherModelFiles,
  type ModelFiles,
  type ResolveOptions,
} from "./model-files.js";
import { type HubModel, parseModelName } from "./name.js";
import { revisionSnapshots } from "./python-cache.js";
import { hasDownloads, modelFolder, savedListing, saveListing, searchFolders } from "./store.js";

/**
 * Finds a model's files, and downloads those that are missing. `name` is a short name, a hub id
 * with an optional `@revision`, or a folder. A branch stays at the commit that was first fetched.
 */
export async function resolveModel(name: string, options: ResolveOptions): Promise<ModelFiles> {
  options.signal?.throwIfAborted();
  const model = await parseModelName(name);
  if ("folder" in model) return gatherModelFiles(name, await folderSource(model.folder), options);
  return { ...(await resolveHubModel(model, options)), name };
}

/** Downloads a whole model, and moves a branch on to its newest commit. */
export async function pullModel(name: string, task: Task = {}): Promise<ModelFiles> {
  const options = { ...parseOptions(TASK_OPTIONS, task), weights: true };
  const model = await parseModelName(name);
  if ("folder" in model || model.pinned) return resolveModel(name, options);
  return { ...(await listedFiles(model, await refreshListing(model, options), options)), name };
}

/**
 * The files of a model on the hub. The network code is loaded only if something is missing.
 * When the hub refuses or is out of reach, the copy in Python's cache is used, as transformers does.
 */
async function resolveHubModel(model: HubModel, options: ResolveOptions): Promise<ModelFiles> {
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
    return gatherModelFiles(model.name, copy, options);
  }
}

/** The files that `listing` names, each found on disk or downloaded. */
function listedFiles(
  model: HubModel,
  listing: Listing,
  options: ResolveOptions,
): Promise<ModelFiles> {
  async function locate(name: string): Promise<string> {
    const file = listing.files[name];
    for (const folder of await searchFolders(model)) {
      if (await isListedFile(join(folder, name), file, options)) return join(folder, name);
    }
    const { downloadFile } = await import("./network/download.js");
    const target = join(modelFolder(model), name);
    const remotePath = `${listing.repository}/resolve/${listing.commit}/${name}`;
    const subject = `${model.name} (${name})`;
    const isPinned = model.pinned !== undefined;
    await downloadFile({ subject, isPinned, remotePath, target, file }, options);
    return target;
  }
  return gatherModelFiles(model.name, { names: Object.keys(listing.files), locate }, options);
}

/** What Python has cached for this revision, if it has all the files that are needed. */
async function pythonCopy(
  model: HubModel,
  options: ResolveOptions,
): Promise<FileSource | undefined> {
  for (const snapshot of await revisionSnapshots(model)) {
    try {
      const source = await folderSource(snapshot);
      checkFileNames(model.name, source.names, options.weights);
      return source;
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
  const listing = await fetchListing(model, { ...options, once });
  checkFileNames(model.name, Object.keys(listing.files), options.weights);
  await saveListing(model, listing);
  return listing;
}
