// Downloaded models: one folder each, holding the files under their own names.
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { cacheHome } from "../cache/home.js";
import { writeAtomically } from "../formats/atomic-write.js";
import { isRecord, readRecord } from "../formats/json.js";
import type { Listing } from "./manifest.js";
import type { HubModel } from "./name.js";

/** No file from a repository starts with a dot. */
const LISTING_FILE = ".listing.json";

export function modelsFolder(): string {
  return join(cacheHome(), "models-v1");
}

export function modelFolder(model: HubModel): string {
  if (model.pinned) return join(modelsFolder(), model.name);
  const repository = model.repository.toLowerCase().replace("/", "--");
  return join(modelsFolder(), `${repository}@${encodeURIComponent(model.revision)}`);
}

/** What the hub listed when the model was first fetched, or last pulled. */
export async function savedListing(model: HubModel): Promise<Listing | undefined> {
  const saved = await readRecord(join(modelFolder(model), LISTING_FILE));
  const { repository, revision, commit, files } = saved ?? {};
  const isWhole = typeof repository === "string" && typeof commit === "string" && isRecord(files);
  if (!isWhole || revision !== model.revision) return undefined;
  return { repository, commit, files: files as Listing["files"] };
}

export async function saveListing(model: HubModel, listing: Listing): Promise<void> {
  const saved = { name: model.name, revision: model.revision, ...listing };
  await writeAtomically(join(modelFolder(model), LISTING_FILE), [JSON.stringify(saved)]);
}

/** The hub ids of the downloaded models that have no short name. */
export async function savedNames(): Promise<string[]> {
  const names: string[] = [];
  for (const folder of await readdir(modelsFolder()).catch(() => [])) {
    const name = (await readRecord(join(modelsFolder(), folder, LISTING_FILE)))?.name;
    if (typeof name === "string") names.push(name);
  }
  return names.sort();
}

/** Zero when there is no such file. */
export async function fileBytes(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

/** What a model takes up on disk, unfinished downloads included. */
export async function storedBytes(model: HubModel): Promise<number> {
  const folder = modelFolder(model);
  let bytes = 0;
  for (const name of await readdir(folder).catch(() => [])) {
    bytes += await fileBytes(join(folder, name));
  }
  return bytes;
}
