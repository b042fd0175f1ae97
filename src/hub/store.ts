// Downloaded models: one folder each, holding the files under their own names, without subfolders.

import { lstat, readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { z } from "zod";
import { cacheHome } from "../cache/folders.js";
import { writeAtomically } from "../formats/atomic-write.js";
import { readRecord } from "../formats/json.js";
import { fileBytes } from "./folders.js";
import { lmStudioFolder } from "./lm-studio.js";
import { LISTING, type Listing } from "./manifest.js";
import type { HubModel } from "./name.js";
import { pythonSnapshots } from "./python-cache.js";

/** The dot keeps it apart from the repository's files, as no such name is ever downloaded. */
const LISTING_FILE = ".listing.json";
/** Added to a file's name while it is being downloaded. */
export const PARTIAL_SUFFIX = ".partial";
export const LOCK_SUFFIX = ".lock";

const SAVED_LISTING = LISTING.extend({
  name: z.string(),
  revision: z.string(),
  /** Files of earlier commits, which stay in the folder until the model is removed. */
  formerFiles: z.array(z.string()).default([]),
});

/** Undefined if it is missing or damaged. */
async function readListing(folder: string) {
  return SAVED_LISTING.safeParse(await readRecord(join(folder, LISTING_FILE))).data;
}

export function modelsFolder(): string {
  return join(cacheHome(), "models-v1");
}

export function modelFolder(model: HubModel): string {
  if (model.pinned) return join(modelsFolder(), model.name);
  const repository = model.repository.toLowerCase().replace("/", "--");
  const tag = model.quantization ? `+${encodeURIComponent(model.quantization.toLowerCase())}` : "";
  return join(modelsFolder(), `${repository}@${encodeURIComponent(model.revision)}${tag}`);
}

/** Where a file of the repository is downloaded to. */
export function ownPath(model: HubModel, name: string): string {
  return join(modelFolder(model), posix.basename(name));
}

/** What the hub listed when the model was first fetched, or last pulled. */
export async function savedListing(model: HubModel): Promise<Listing | undefined> {
  const saved = await readListing(modelFolder(model));
  return saved?.revision === model.revision ? saved : undefined;
}

export async function saveListing(model: HubModel, listing: Listing): Promise<void> {
  const formerFiles = (await listedNames(model)).filter((name) => !(name in listing.files));
  const saved = { name: model.name, revision: model.revision, ...listing, formerFiles };
  await writeAtomically(join(modelFolder(model), LISTING_FILE), [JSON.stringify(saved)]);
}

/** The hub ids of the downloaded models that have no short name. */
export async function savedNames(): Promise<string[]> {
  const names: string[] = [];
  for (const folder of await readdir(modelsFolder()).catch(() => [])) {
    const saved = await readListing(join(modelsFolder(), folder));
    if (saved) names.push(saved.name);
  }
  return names.sort();
}

/** The file names in this model's listing, and in any earlier one. */
async function listedNames(model: HubModel): Promise<string[]> {
  if (model.pinned) return Object.keys(model.pinned.files);
  const saved = await readListing(modelFolder(model));
  return saved ? [...Object.keys(saved.files), ...saved.formerFiles] : [];
}

/**
 * The paths of what residprobe put in a model's folder, with the listing last.
 * residprobe makes no links, so a linked folder or file is the user's.
 */
export async function ownFiles(model: HubModel): Promise<string[]> {
  const folder = modelFolder(model);
  if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) return [];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const present = new Set(entries.filter((entry) => entry.isFile()).map(({ name }) => name));
  return (await listedNames(model))
    .map((name) => posix.basename(name))
    .flatMap((name) => [name, name + PARTIAL_SUFFIX, name + LOCK_SUFFIX])
    .concat(LISTING_FILE)
    .filter((name) => present.has(name))
    .map((name) => join(folder, name));
}

/** Whether any byte of the model itself has been downloaded. */
export async function hasDownloads(model: HubModel): Promise<boolean> {
  const paths = (await listedNames(model)).map((name) => ownPath(model, name));
  const sizes = await Promise.all(
    paths.flatMap((path) => [path, path + PARTIAL_SUFFIX]).map(fileBytes),
  );
  return sizes.some((bytes) => bytes > 0);
}

/** What a model takes up on disk, unfinished downloads included. */
export async function storedBytes(model: HubModel): Promise<number> {
  let bytes = 0;
  for (const path of await ownFiles(model)) bytes += await fileBytes(path);
  return bytes;
}

/** A folder that may hold a repository's files, and the path that each would have there. */
interface Place {
  status: "downloaded" | "python-cache" | "lm-studio";
  pathOf(name: string): string;
}

/** residprobe's own folder comes first. */
export async function searchPlaces(model: HubModel): Promise<Place[]> {
  const places: Place[] = [{ status: "downloaded", pathOf: (name) => ownPath(model, name) }];
  for (const snapshot of await pythonSnapshots(model.repository)) {
    places.push({ status: "python-cache", pathOf: (name) => join(snapshot, name) });
  }
  if (model.quantization) {
    const folder = join(lmStudioFolder(), model.repository);
    places.push({ status: "lm-studio", pathOf: (name) => join(folder, posix.basename(name)) });
  }
  return places;
}
