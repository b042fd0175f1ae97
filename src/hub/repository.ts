import { join } from "node:path";
import { EnvironmentError } from "../errors.js";
import type { Task } from "../task.js";
import { isListedFile } from "./digest.js";
import { folderSource } from "./folder.js";
import { modelFolder, savedListing, saveListing } from "./library.js";
import type { Listing } from "./manifest.js";
import {
  checkFileNames,
  type FileSource,
  gatherModelFiles,
  type ModelFiles,
  type ResolveOptions,
} from "./model-files.js";
import type { HubModel } from "./name.js";
import { pythonSnapshot, pythonSnapshots } from "./python-cache.js";

/** The files of a model on the hub. The network code is loaded only if something is missing. */
export async function resolveHubModel(
  model: HubModel,
  options: ResolveOptions,
): Promise<ModelFiles> {
  let listing = model.pinned ?? (await savedListing(model));
  try {
    listing ??= await refreshListing(model, options);
  } catch (error) {
    const snapshot = error instanceof EnvironmentError && (await pythonSnapshot(model));
    if (!snapshot) throw error;
    return gatherModelFiles(model.name, await folderSource(snapshot), options);
  }
  return gatherModelFiles(model.name, repositorySource(model, listing, options), options);
}

/** Asks the hub for a revision's files, and keeps the answer if they make a model. */
export async function refreshListing(model: HubModel, options: ResolveOptions): Promise<Listing> {
  const { fetchListing } = await import("./listing.js");
  const listing = await fetchListing(model, options.signal);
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
