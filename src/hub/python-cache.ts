// The cache of Python's huggingface_hub, which is only ever read:
// models--OWNER--NAME/refs/REVISION holds a commit, and snapshots/COMMIT/ holds its files.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { FORMERLY_OWNERLESS } from "./aliases.js";
import { pythonCacheFolder } from "./environment.js";
import type { HubModel } from "./name.js";

/** The folder of each cached commit of a repository. */
export async function pythonSnapshots(repository: string): Promise<string[]> {
  const snapshots: string[] = [];
  for (const folder of await repositoryFolders(repository)) {
    const commits = await readdir(join(folder, "snapshots")).catch(() => []);
    snapshots.push(...commits.map((commit) => join(folder, "snapshots", commit)));
  }
  return snapshots;
}

/** The folders that Python itself would load offline for this revision, one for each spelling. */
export async function revisionSnapshots(model: HubModel): Promise<string[]> {
  const snapshots: string[] = [];
  for (const folder of await repositoryFolders(model.repository)) {
    const ref = join(folder, "refs", model.revision);
    const commit = (await readFile(ref, "utf8").catch(() => model.revision)).trim();
    const snapshot = join(folder, "snapshots", commit);
    if (/^[0-9a-f]{40}$/.test(commit) && existsSync(snapshot)) snapshots.push(snapshot);
  }
  return snapshots;
}

/** Python names the folder as the id was typed, and the hub takes an id in any case. */
async function repositoryFolders(repository: string): Promise<string[]> {
  const id = repository.toLowerCase();
  const ids = FORMERLY_OWNERLESS.includes(id) ? [id, id.split("/")[1]] : [id];
  const cache = pythonCacheFolder();
  const names = await readdir(cache).catch(() => []);
  return ids
    .map((spelling) => `models--${spelling.replace("/", "--")}`)
    .flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted))
    .map((name) => join(cache, name));
}
