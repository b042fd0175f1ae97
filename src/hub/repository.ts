import { join } from "node:path";
import { EnvironmentError, InputError } from "../errors.js";
import type { Task } from "../task.js";
import { isListedFile } from "./digest.js";
import { folderSource } from "./folder.js";
import { hasDownloads, modelFolder, savedListing, saveListing } from "./library.js";
import type { Listing } from "./manifest.js";
import {
  checkFileNames,
  type FileSource,
  gatherModelFiles,
  type ModelFiles,
  type ResolveOptions,
} from "./model-files.js";
import type { HubModel } from "./name.js";
import { pythonSnapshots, revisionSnapshots } from "./python-cache.js";
import { RefusalError } from "./refusal.js";

/**
 * The files of a model on the hub. The network code is loaded only if something is missing.
 * When the hub refuses or is out of reach, Python's copy serves, as it does for Python.
 */
export async function resolveHubModel(
  model: HubModel,
  options: ResolveOptions,
): Promise<ModelFiles> {
  if (model.pinned) return listedFiles(model, model.pinned, options);
  const copy = await pythonCopy(model, options);
  try {
    const listing =
      (await savedListing(model)) ?? (await refreshListing(model, options, copy !== undefined));
    return await listedFiles(model, listing, options);
  } catch (error) {
    const isWithheld = error instanceof EnvironmentError || error instanceof RefusalError;
    // Python's copy may be of another commit than the files that were downloaded.
    if (!isWithheld || !copy || (await hasDownloads(model))) throw error;
    return gatherModelFiles(model.name, copy, options);
  }
}

/** The files that `listing` names, each found on disk or downloaded. */
export function listedFiles(
  model: HubModel,
  listing: Listing,
  options: ResolveOptions,
): Promise<ModelFiles> {
  return gatherModelFiles(model.name, repositorySource(model, listing, options), options);
}

/** What Python has cached for this revision, if it is enough. */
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

/** Asks the hub for a revision's files, and keeps the answer if they make a model. */
export async function refreshListing(
  model: HubModel,
  options: ResolveOptions,
  once = false,
): Promise<Listing> {
  const { fetchListing } = await import("./listing.js");
  const listing = await fetchListing(model, { ...options, once });
  checkFileNames(model.name, Object.keys(listing.files), options.weights);
  await saveListing(model, listing);
  return listing;
}

/** The folders that may hold a model's files: its own first, then Python's. */
export async function searchFolders(model: HubModel): Promise<string[]> {
  return [modelFolder(model), ...(await pythonSnapshots(model.repository))];
}

function repositorySource(model: HubModel, listing: Listing, task: Task): FileSource {
  async function locate(name: string): Promise<string> {
    const file = listing.files[name];
    for (const folder of await searchFolders(model)) {
      if (await isListedFile(join(folder, name), file, task)) return join(folder, name);
    }
    const { downloadFile } = await import("./download.js");
    const target = join(modelFolder(model), name);
    const remotePath = `${listing.repository}/resolve/${listing.commit}/${name}`;
    const purpose = { subject: `${model.name} (${name})`, isPinned: model.pinned !== undefined };
    await downloadFile({ ...purpose, remotePath, target, file }, task);
    return target;
  }
  return { names: Object.keys(listing.files), locate };
}
