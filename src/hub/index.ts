import { parseOptions } from "../options.js";
import { TASK_OPTIONS, type Task } from "../task.js";
import { folderSource } from "./folder.js";
import { gatherModelFiles, type ModelFiles, type ResolveOptions } from "./model-files.js";
import { parseModelName } from "./name.js";
import { listedFiles, refreshListing, resolveHubModel } from "./repository.js";

export { listModels, type ModelEntry, removeModel } from "./inventory.js";
export { modelsFolder } from "./library.js";
export type { ModelFiles, ResolveOptions };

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
